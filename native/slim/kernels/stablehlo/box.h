// Pairs the values of a box in one tensor with those of a box in another. Padding, gathering,
// scattering and reducing windows differ only in the boxes, and in what is done to each pair.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_BOX_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_BOX_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/kernel.h"

namespace tflite_builder::kernels {

// A step is the distance in bytes between neighbours. One of zero repeats a value.
struct BoxAxis {
  int64_t size;
  int64_t target_step;
  int64_t source_step;
};

// Updates each value along one axis of the target from its partner in the source.
using RowFunction = void (*)(char* target, const char* source, BoxAxis axis);

// Returns the function that overwrites values of this type with their partners.
RowFunction CopyFunction(TfLiteType type);

// Returns the step of each axis of a tensor that is not empty.
std::vector<int64_t> StepsOf(const Shape& shape, TfLiteType type);

// A box with no axes holds one pair.
class Box {
 public:
  // Returns the box of `count` neighbouring values on both sides.
  static Box Flat(int64_t count, TfLiteType type);

  // Adds an innermost axis, whose size must be positive.
  void Add(BoxAxis axis);

  void Clear() { axes_.clear(); }

  // Calls `row`, which is like a RowFunction, for each innermost row in order.
  template <typename Row>
  void ForEachRow(char* target, const char* source, const Row& row, std::size_t depth = 0) const {
    if (axes_.empty()) return row(target, source, BoxAxis{1, 0, 0});
    const BoxAxis axis = axes_[depth];
    if (depth + 1 == axes_.size()) return row(target, source, axis);
    for (int64_t at = 0; at < axis.size; ++at) {
      ForEachRow(target + at * axis.target_step, source + at * axis.source_step, row, depth + 1);
    }
  }

 private:
  std::vector<BoxAxis> axes_;
};

// Sets `count` values of the target to the one value of a tensor.
void FillWith(const TfLiteTensor& value, int64_t count, char* target);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_BOX_H_
