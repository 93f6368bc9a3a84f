// The base of the operations in which XNNPACK multiplies an input by weights.
#ifndef TFLITE_BUILDER_DELEGATE_XNNPACK_WEIGHTS_H_
#define TFLITE_BUILDER_DELEGATE_XNNPACK_WEIGHTS_H_

#include "delegate/weights.h"
#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {

class WeightedXnnpackOperation : public XnnpackOperation {
 public:
  WeightedXnnpackOperation(const char* name, Value* input, const Weights& weights, Limits limits,
                           Value* output);

 protected:
  struct Ids {
    uint32_t input;
    uint32_t weights;
    uint32_t bias;
    uint32_t output;
  };

  // If the input is rounded, the values along its last `rounded_axes` share a scale.
  Ids DefineOperands(XnnpackGraph& graph, int rounded_axes) const;

  const Weights weights_;
};

// Floats that meet integer weights need more of XNNPACK, so each recipe says whether it has them.
using DefineHybridWeights = uint32_t(XnnpackGraph& graph, const Weights& weights);
using RoundInput = uint32_t(XnnpackGraph& graph, Value* input, int rounded_axes);
struct Hybrids {
  DefineHybridWeights* define_weights;
  RoundInput* round_input;
};
extern const Hybrids kHybrids;

// Defines an integer tensor with a scale for each unit, for each matrix of a batch if it is one.
uint32_t DefineWithScales(XnnpackGraph& graph, const Weights& weights, xnn_datatype type,
                          int32_t zero_point, const void* data);

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_XNNPACK_WEIGHTS_H_
