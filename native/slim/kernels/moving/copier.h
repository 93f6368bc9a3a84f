// Copies values between tensors of one type. It sees only their size, so one copy of the code
// serves every type but string. Positions count values, and the caller keeps them in range.
#ifndef TFLITE_BUILDER_KERNELS_MOVING_COPIER_H_
#define TFLITE_BUILDER_KERNELS_MOVING_COPIER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {

// Lays a box over a tensor. A step of 0 repeats values, and a negative one reverses them.
struct Walk {
  std::vector<int64_t> steps;  // Each is the distance between neighbours along an axis of the box.
  int64_t start = 0;           // This is the position of the box's first corner.
};

// Returns the walk that visits every value of a shape in order.
inline Walk InOrder(const Shape& shape) { return {StridesOf(shape)}; }
inline Walk InOrder(const TfLiteTensor& tensor) { return InOrder(ShapeOf(tensor)); }

// Returns the walk that broadcasts a shape to a box of this rank.
Walk Broadcasting(const Shape& shape, std::size_t rank);

class Copier {
 public:
  // The source has values of the target's type. The target must not be empty.
  Copier(const void* source, TfLiteTensor& target);
  Copier(const TfLiteTensor& source, TfLiteTensor& target) : Copier(source.data.data, target) {}

  void CopyRun(int64_t from, int64_t to, int64_t count) const { CopyLine(from, to, {count, 1, 1}); }

  void CopyBox(const Shape& box, const Walk& from, const Walk& to) const;

 private:
  struct Line {
    int64_t count;
    int64_t from_step;
    int64_t to_step;
  };

  void CopyLines(int64_t from, int64_t to, const Line* outermost, const Line* innermost) const;
  void CopyLine(int64_t from, int64_t to, Line line) const;
  void CopyPackedLine(int64_t from, int64_t to, Line line) const;

  template <std::size_t kSize>
  void CopyEach(int64_t from, int64_t to, Line line) const;

  const uint8_t* const source_;
  uint8_t* const target_;
  const std::size_t value_size_;
  const int values_per_byte_;
};

// Sets every value of a tensor to the first one at `value`.
void FillWith(const void* value, TfLiteTensor& target);

// Sets every value of a tensor to the one that stands for zero, which may be its zero point.
void FillWithZero(TfLiteTensor& target);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_MOVING_COPIER_H_
