#include "kernels/moving/copier.h"

#include <climits>
#include <cstring>

#include "kernels/support/for_type.h"

namespace tflite_builder::kernels {
namespace {

constexpr bool kKeepsPackedTypes =
    IsKept(kTfLiteInt4) || IsKept(kTfLiteUInt4) || IsKept(kTfLiteInt2);

}  // namespace

Walk Broadcasting(const Shape& shape, std::size_t rank) {
  Walk walk = InOrder(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) walk.steps[axis] = 0;
  }
  walk.steps.insert(walk.steps.begin(), rank - shape.size(), 0);
  return walk;
}

Copier::Copier(const void* source, TfLiteTensor& target)
    : source_(static_cast<const uint8_t*>(source)),
      target_(ValuesOf<uint8_t>(target)),
      value_size_(ValueSize(target.type)),
      values_per_byte_(ValuesPerByte(target.type)) {
  // No copy reaches the spare bits of a packed tensor's last byte, so they are cleared here.
  const int in_last_byte = kKeepsPackedTypes ? ElementCount(target) % values_per_byte_ : 0;
  if (in_last_byte > 0) {
    target_[target.bytes - 1] &= (1 << (in_last_byte * CHAR_BIT / values_per_byte_)) - 1;
  }
}

void Copier::CopyBox(const Shape& box, const Walk& from, const Walk& to) const {
  // An axis that just continues the one before it joins that one, which makes the lines longer.
  std::vector<Line> lines = {{1, 1, 1}};
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const Line line = {box[axis], from.steps[axis], to.steps[axis]};
    if (line.count == 0) return;
    if (line.count == 1) continue;
    Line& outer = lines.back();
    if (outer.from_step == line.count * line.from_step &&
        outer.to_step == line.count * line.to_step) {
      outer = {outer.count * line.count, line.from_step, line.to_step};
    } else {
      lines.push_back(line);
    }
  }
  CopyLines(from.start, to.start, &lines.front(), &lines.back());
}

void Copier::CopyLines(int64_t from, int64_t to, const Line* outermost,
                       const Line* innermost) const {
  if (outermost == innermost) return CopyLine(from, to, *innermost);
  for (int64_t index = 0; index < outermost->count; ++index) {
    CopyLines(from + index * outermost->from_step, to + index * outermost->to_step, outermost + 1,
              innermost);
  }
}

template <std::size_t kSize>
void Copier::CopyEach(int64_t from, int64_t to, Line line) const {
  // With locals, the compiler knows that a store cannot change these pointers.
  const uint8_t* const source = source_;
  uint8_t* const target = target_;
  for (; line.count > 0; --line.count, from += line.from_step, to += line.to_step) {
    std::memmove(target + to * kSize, source + from * kSize, kSize);
  }
}

void Copier::CopyLine(int64_t from, int64_t to, Line line) const {
  if (line.count == 0) return;
  if (kKeepsPackedTypes && values_per_byte_ > 1) return CopyPackedLine(from, to, line);
  if (line.from_step == 1 && line.to_step == 1) {
    std::memmove(target_ + to * value_size_, source_ + from * value_size_,
                 line.count * value_size_);
    return;
  }
  switch (value_size_) {
    case 1: return CopyEach<1>(from, to, line);
    case 2: return CopyEach<2>(from, to, line);
    case 4: return CopyEach<4>(from, to, line);
    case 8: return CopyEach<8>(from, to, line);
    case 16: return CopyEach<16>(from, to, line);
  }
}

void Copier::CopyPackedLine(int64_t from, int64_t to, Line line) const {
  const int per_byte = values_per_byte_;
  if (line.from_step == 1 && line.to_step == 1 && from % per_byte == 0 && to % per_byte == 0) {
    const int64_t whole_bytes = line.count / per_byte;
    std::memmove(target_ + to / per_byte, source_ + from / per_byte, whole_bytes);
    from += whole_bytes * per_byte;
    to += whole_bytes * per_byte;
    line.count %= per_byte;
  }
  const int bits = CHAR_BIT / per_byte;
  const int mask = (1 << bits) - 1;
  for (; line.count > 0; --line.count, from += line.from_step, to += line.to_step) {
    const uint64_t from_bit = from * bits;
    const uint64_t to_bit = to * bits;
    const int value = (source_[from_bit / CHAR_BIT] >> (from_bit % CHAR_BIT)) & mask;
    uint8_t& byte = target_[to_bit / CHAR_BIT];
    byte = (byte & ~(mask << (to_bit % CHAR_BIT))) | (value << (to_bit % CHAR_BIT));
  }
}

void FillWith(const void* value, TfLiteTensor& target) {
  const Shape shape = ShapeOf(target);
  Copier(value, target).CopyBox(shape, Broadcasting({}, shape.size()), InOrder(shape));
}

void FillWithZero(TfLiteTensor& target) {
  const bool has_zero_point =
      target.type == kTfLiteInt8 || target.type == kTfLiteUInt8 || target.type == kTfLiteInt16;
  if (has_zero_point) {
    // Every platform is little-endian, so a narrower integer is the start of this one.
    FillWith(&target.params.zero_point, target);
  } else {
    std::memset(target.data.data, 0, target.bytes);
  }
}

}  // namespace tflite_builder::kernels
