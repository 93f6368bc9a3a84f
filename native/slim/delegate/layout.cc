#include "delegate/layout.h"

namespace tflite_builder::delegate {

Layout Layout::Of(const Shape& shape) {
  Layout layout;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    layout.digits.push_back({shape[axis], CountOf(shape, axis + 1, shape.size())});
  }
  return layout;
}

Layout Layout::Broadcasting(const Shape& from, const Shape& to) {
  Shape padded(to.size() - from.size(), 1);
  padded.insert(padded.end(), from.begin(), from.end());
  Layout layout = Of(padded);
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    if (padded[axis] != to[axis]) layout.digits[axis] = {to[axis], 0};
  }
  return layout;
}

Layout Layout::Simplified() const {
  Layout simple = {offset};
  for (const Digit& digit : digits) {
    if (digit.size == 1) continue;
    if (!simple.digits.empty() && simple.digits.back().stride == digit.size * digit.stride) {
      simple.digits.back() = {simple.digits.back().size * digit.size, digit.stride};
    } else {
      simple.digits.push_back(digit);
    }
  }
  return simple;
}

int64_t Layout::PositionOf(int64_t number) const {
  int64_t position = offset;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    position += number % digit->size * digit->stride;
    number /= digit->size;
  }
  return position;
}

std::optional<Layout> Layout::Through(const Layout& inner) const {
  // Strides add up only as long as no inner digit carries over into the next.
  struct InnerDigit : Digit {
    int64_t unit;
    int64_t highest;
  };
  std::vector<InnerDigit> inner_digits;
  int64_t unit = 1;
  for (auto digit = inner.digits.rbegin(); digit != inner.digits.rend(); ++digit) {
    inner_digits.push_back({*digit, unit, offset / unit % digit->size});
    unit *= digit->size;
  }

  Layout result = {inner.PositionOf(offset)};
  for (Digit rest : Simplified().digits) {
    if (rest.stride == 0) {
      result.digits.push_back(rest);
      continue;
    }
    // One of our digits may span several inner ones. Its parts are found from the fastest on.
    const std::size_t first_part = result.digits.size();
    for (InnerDigit& digit : inner_digits) {
      if (rest.size == 1 || rest.stride >= digit.unit * digit.size) continue;
      if (rest.stride % digit.unit != 0) return std::nullopt;
      const int64_t step = rest.stride / digit.unit;
      const bool fits = (rest.size - 1) * step < digit.size;
      const int64_t size = fits ? rest.size : digit.size / step;
      digit.highest += (size - 1) * step;
      if (digit.highest >= digit.size || rest.size % size != 0) return std::nullopt;
      result.digits.insert(result.digits.begin() + first_part, {size, step * digit.stride});
      rest = {rest.size / size, rest.stride * size};
    }
    if (rest.size != 1) return std::nullopt;
  }
  return result.Simplified();
}

}  // namespace tflite_builder::delegate
