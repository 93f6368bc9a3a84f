// Multiplies rows of input by quantised or float16 weights, adds the bias and applies the
// activation.
//
// Dense layers, convolutions and matrix products differ only in how they cut their input into rows.
// A unit is one output channel. Its weights are unpacked when they are needed, and are not kept.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_PRODUCT_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_PRODUCT_H_

#include <cstdint>

#include "kernels/support/tensors.h"
#include "kernels/weights/inputs.h"
#include "kernels/weights/scales.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {

// The positions of a product's operands among its node's inputs.
struct Operands {
  int input = 0;
  int weights = 1;
  int bias = 2;
};

// Says which units to compute, and where their weights are.
struct Units {
  Span WeightsOf(int unit, int64_t depth) const {
    return {matrix_start + unit * unit_stride, depth, depth_stride};
  }

  int first;
  int count;
  int64_t unit_stride;       // This lies between the first weights of neighbouring units.
  int64_t depth_stride = 1;  // This lies between neighbouring weights of one unit.
  int64_t matrix_start = 0;  // This is the position of the first weight of unit 0.
};

class Product {
 public:
  Product(const StoredNode& stored, Operands operands);

  // The weights have their units along `unit_axis`, which they must have.
  TfLiteStatus Prepare(Node node, int unit_axis, TfLiteFusedActivation activation);

  const Scales& weight_scales() const { return weight_scales_; }

  // Reads values of the input for InputRows, and returns their scale. Those that meet float16
  // weights are not rounded, and keep their bits.
  float ReadInput(Node node, Span span, int16_t* values) const;

  // The output has a row of all units for each row of input. This fills those from `first_row`.
  void Multiply(Node node, const InputRows& rows, const Units& units, int64_t first_row) const;

  // Returns the real value of a unit's bias, or 0 if the node has none.
  double BiasOf(Node node, int unit) const;

  // Applies the activation to a real value, and writes it in the output's type.
  void Store(TfLiteTensor& output, int64_t index, double real) const;

 private:
  bool HasFloatWeights(Node node) const;
  void MultiplyFloats(Node node, const InputRows& rows, const Units& units,
                      int64_t first_row) const;

  const Operands operands_;
  Scales weight_scales_;
  Scales bias_scales_;
  int unit_count_ = 0;
  TfLiteFusedActivation activation_ = kTfLiteActNone;
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_PRODUCT_H_
