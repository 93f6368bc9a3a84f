// What the kernels that move data share while they work out the shapes of their outputs.
#ifndef TFLITE_BUILDER_KERNELS_MOVING_SIZING_H_
#define TFLITE_BUILDER_KERNELS_MOVING_SIZING_H_

#include <cstdint>
#include <vector>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {

// These are wider than a Shape's, so that a sum or a product of two sizes cannot overflow.
using Sizes = std::vector<int64_t>;

// This is a kernel whose outputs' shapes depend on the values of its inputs at these positions.
template <int... kPositions>
class SizedByInputs : public Kernel {
 public:
  bool CanSizeOutputsEarly(Node node) const override {
    return (IsConstant(node.input(kPositions)) && ...);
  }
};

Sizes SizesOf(const TfLiteTensor& tensor);

// Reads an operand that must hold `count` integers, each of which must fit in 32 bits.
TfLiteStatus ReadOperand(Node node, int position, int64_t count, Sizes& numbers);

// Turns an axis that may count from the end into one that counts from 0.
TfLiteStatus ResolveAxis(Node node, int64_t stored, int rank, int& axis);

// Multiplies the sizes of the axes from `first` up to, but not including, `end`.
int64_t CountBetween(const TfLiteTensor& tensor, int first, int end);

TfLiteStatus SizeOutput(Node node, const Sizes& sizes, int position = 0);

// Copied integers would stand for other numbers if the scale or the zero point changed.
TfLiteStatus RequireSameScale(Node node, const TfLiteTensor& source, const TfLiteTensor& target);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_MOVING_SIZING_H_
