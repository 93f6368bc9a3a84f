// A dense layer whose `quant_spec` option asks for 4-bit inputs and 2-bit weights.
//
// The option is a FlexBuffer map. Its "spec" is int2_fp32_int4_e8m0_drq, or the same with a leading
// "c" if the weights are centred, so that each stands for half a step more. Every 32 inputs share a
// scale: the least power of two that brings their peak within 7 + "act_dilation" steps.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_FOUR_BIT_INPUTS_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_FOUR_BIT_INPUTS_H_

#include <string_view>

#include "kernels/support/tensors.h"
#include "kernels/weights/product.h"

namespace tflite_builder::kernels {

class FourBitInputs {
 public:
  explicit FourBitInputs(std::string_view quant_spec);

  // Fails if the option asks for anything else, or if the node does not suit it.
  TfLiteStatus Prepare(Node node, const Product& product) const;

  void Run(Node node, const Product& product) const;

 private:
  bool is_known_ = false;
  bool is_centred_ = false;
  float dilation_ = 0;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_FOUR_BIT_INPUTS_H_
