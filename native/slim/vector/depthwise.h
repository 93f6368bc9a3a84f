// A depthwise convolution with a square window, on floats or int8.
#ifndef TFLITE_BUILDER_VECTOR_DEPTHWISE_H_
#define TFLITE_BUILDER_VECTOR_DEPTHWISE_H_

#include <cstdint>

#include "vector/product.h"

namespace tflite_builder::vector {

struct Depthwise {
  // The loops are unrolled for these windows and strides, and need a whole vector of channels.
  bool has_loops() const { return (window == 3 || window == 5) && stride <= 2 && channels >= 16; }

  const void* input = nullptr;
  int32_t input_zero_point = 0;
  int input_height = 0;
  int input_width = 0;
  int channels = 0;

  const void* weights = nullptr;  // The axes are height, width and channel.
  int window = 0;
  int stride = 0;
  int padding_top = 0;
  int padding_left = 0;

  ProductOutput output;  // A row is a pixel. The input and the weights have the output's type.
  int output_height = 0;
  int output_width = 0;
};

// The lines of the output are numbered on through all its images.
template <InstructionSet>
void ConvolveDepthwise(const Depthwise& depthwise, Range lines);

}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_DEPTHWISE_H_
