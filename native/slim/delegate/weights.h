// The weights of a dense layer or a convolution, and the arithmetic that they call for.
#ifndef TFLITE_BUILDER_DELEGATE_WEIGHTS_H_
#define TFLITE_BUILDER_DELEGATE_WEIGHTS_H_

#include <optional>

#include "delegate/model_node.h"

namespace tflite_builder::delegate {

// An operation with weights has these inputs. Only our own products can have an addend.
enum WeightedInput { kInput, kWeights, kBias, kBlockScales, kAddend };

// A unit is one channel of the output.
struct Weights {
  int units() const { return values->shape[unit_axis]; }
  int64_t depth() const { return values->count() / units() / matrices; }
  bool rounds_input() const { return arithmetic & (kDynamicInt8 | kDynamicInt4 | kBlockwiseInt4); }

  // This is for integers that have no blocks.
  float ScaleOf(int unit) const;

  // XNNPACK's weight-only kernels add the bias before they scale their sums.
  float BiasInSteps(int unit) const { return bias->constants<float>()[unit] / ScaleOf(unit); }

  Value* values;
  Value* bias;  // This may be null.
  int unit_axis;
  int64_t matrices = 1;  // A product of batches has a matrix of weights for each.
  Arithmetic arithmetic = kNoArithmetic;
  Value* block_scales = nullptr;
  int block_size = 0;
};

// Completes the weights for a node that has this input. Returns nothing if the delegate cannot
// compute with them.
std::optional<Weights> ReadWeights(const ModelNode& node, const Value& input, Weights weights);

// Tells whether the weights are integers around zero, with a usable scale for each unit.
bool HasScaleForEachUnit(const Weights& weights);

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_WEIGHTS_H_
