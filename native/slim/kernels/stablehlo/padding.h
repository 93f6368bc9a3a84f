// Puts values around and between those of a tensor, as StableHLO's pad does.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_PADDING_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_PADDING_H_

#include <cstdint>
#include <vector>

#include "runtime/kernel.h"

namespace tflite_builder::kernels {

// Each vector has an entry for every axis. A negative edge cuts values off.
struct Padding {
  std::vector<int64_t> before;
  std::vector<int64_t> after;
  std::vector<int64_t> between;

  // Sets `between` so that neighbours end up this far apart.
  TfLiteStatus Dilate(Node node, const std::vector<int64_t>& dilations);

  // Checks the padding, and finds the shape that it gives to the input.
  TfLiteStatus FindShape(Node node, const TfLiteTensor& input, Shape& shape) const;

  bool ChangesNothing() const;

  // Fills the target, which has the shape from FindShape and is not empty.
  void Write(const TfLiteTensor& input, const TfLiteTensor& value, const Shape& shape,
             char* target) const;
};

// Tells whether there are `count` numbers, each from `lowest` to the largest int32.
bool AreSizes(const std::vector<int64_t>& numbers, int count, int64_t lowest);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_PADDING_H_
