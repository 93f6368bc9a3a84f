#include "delegate/xnnpack_weights.h"

namespace tflite_builder::delegate {
namespace {

// XNNPACK takes a bias to have the scale of the sums, and never reads the one that it is given.
uint32_t DefineIntegerBias(XnnpackGraph& graph, const Weights& weights) {
  const std::size_t units = weights.units();
  const void* data = weights.bias->constants<void>();
  uint32_t id = XNN_INVALID_VALUE_ID;
  if (weights.arithmetic == kUint8) {
    graph.Check(
        xnn_define_quantized_tensor_value(graph.subgraph(), xnn_datatype_qint32, /*zero_point=*/0,
                                          /*scale=*/1, 1, &units, data, id, /*flags=*/0, &id));
    return id;
  }
  float* scales = graph.Allocate<float>(units);
  std::fill_n(scales, units, 1);
  graph.Check(xnn_define_channelwise_quantized_tensor_value_v2(
      graph.subgraph(), xnn_datatype_qcint32, /*zero_point=*/0, scales, 1, 0, &units, data, id,
      /*flags=*/0, &id));
  return id;
}

uint32_t DefineBias(XnnpackGraph& graph, const Weights& weights) {
  if (!weights.bias->is_float()) return DefineIntegerBias(graph, weights);
  if (!(weights.arithmetic & (kWeightOnlyInt8 | kWeightOnlyInt4))) return graph.IdOf(weights.bias);
  float* steps = graph.Allocate<float>(weights.units());
  for (int unit = 0; unit < weights.units(); ++unit) steps[unit] = weights.BiasInSteps(unit);
  return graph.Define(*weights.bias, steps);
}

}  // namespace

uint32_t DefineWithScales(XnnpackGraph& graph, const Weights& weights, xnn_datatype type,
                          int32_t zero_point, const void* data) {
  const XnnpackShape shape(weights.values->shape);
  const int64_t count = weights.units() * weights.matrices;
  float* scales = graph.Allocate<float>(count);
  for (int64_t position = 0; position < count; ++position)
    scales[position] = weights.ScaleOf(position % weights.units());
  uint32_t id = XNN_INVALID_VALUE_ID;
  graph.Check(xnn_define_channelwise_quantized_tensor_value_v2(
      graph.subgraph(), type, zero_point, scales, shape.rank, weights.unit_axis, shape.sizes, data,
      id, /*flags=*/0, &id));
  return id;
}

WeightedXnnpackOperation::WeightedXnnpackOperation(const char* name, Value* input,
                                                   const Weights& weights, Limits limits,
                                                   Value* output)
    : XnnpackOperation(name, {input, weights.values, weights.bias, weights.block_scales}, output),
      weights_(weights) {
  this->limits = limits;
  depth = weights.depth();
}

WeightedXnnpackOperation::Ids WeightedXnnpackOperation::DefineOperands(XnnpackGraph& graph,
                                                                       int rounded_axes) const {
  Value* values = weights_.values;
  Value* bias = weights_.bias;
  Ids ids;
  ids.input = weights_.rounds_input() ? kHybrids.round_input(graph, inputs[kInput], rounded_axes)
                                      : graph.IdOf(inputs[kInput]);
  ids.output = graph.IdOf(output);
  ids.bias = bias ? DefineBias(graph, weights_) : XNN_INVALID_VALUE_ID;

  // XNNPACK copies the weights only if they and the bias are both constant.
  if (!values->is_constant() || (bias && !bias->is_constant())) {
    ids.weights = graph.IdOf(values);
  } else if (weights_.arithmetic == kFloat32 || weights_.arithmetic == kUint8) {
    ids.weights = graph.Define(*values, values->constants<void>());
  } else if (weights_.arithmetic == kInt8) {
    ids.weights =
        DefineWithScales(graph, weights_, xnn_datatype_qcint8, 0, values->constants<void>());
  } else {
    ids.weights = kHybrids.define_weights(graph, weights_);
  }
  return ids;
}

}  // namespace tflite_builder::delegate
