// A layout says where each value of a tensor lies within another. Transposing, slicing, reshaping
// and broadcasting all just make a new layout, so a chain of them needs at most one copy.
#ifndef TFLITE_BUILDER_DELEGATE_LAYOUT_H_
#define TFLITE_BUILDER_DELEGATE_LAYOUT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "delegate/value.h"

namespace tflite_builder::delegate {

// A value's number in its own tensor is written in digits, each of which has a base of its own.
struct Digit {
  int64_t size;
  int64_t stride;  // A step of the digit goes so many values further in the other tensor.
};

struct Layout {
  // This has a digit for each axis, and leaves every value where it is.
  static Layout Of(const Shape& shape);
  static Layout Broadcasting(const Shape& from, const Shape& to);

  // Returns the same layout with the fewest digits.
  Layout Simplified() const;

  // This expects the fewest digits.
  bool is_one_run() const {
    return digits.empty() || (digits.size() == 1 && digits[0].stride == 1);
  }

  int64_t PositionOf(int64_t number) const;

  // This layout points into a tensor that has the layout `inner`. Returns the one that leads
  // straight to the values, if there is one.
  std::optional<Layout> Through(const Layout& inner) const;

  int64_t offset = 0;
  std::vector<Digit> digits;  // The last one changes fastest.
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_LAYOUT_H_
