// Defines the operands of the products in which floats meet integer weights.
#include <algorithm>

#include "delegate/xnnpack_weights.h"
#include "fp16.h"

namespace tflite_builder::delegate {
namespace {

// XNNPACK counts four-bit weights from their lowest value, where a model stores them signed.
constexpr int32_t kInt4ZeroPoint = 8;

const uint8_t* UnsignedHalves(XnnpackGraph& graph, Value& weights) {
  const int64_t size = weights.count() / 2;
  const uint8_t* pairs = weights.constants<uint8_t>();
  uint8_t* shifted = graph.Allocate<uint8_t>(size);
  for (int64_t position = 0; position < size; ++position)
    shifted[position] = pairs[position] ^ (kInt4ZeroPoint * 0x11);
  return shifted;
}

// XNNPACK takes the scales of blocks as bfloat16, and refuses a scale of 0.
const uint16_t* Bfloat16Scales(XnnpackGraph& graph, Value& scales) {
  constexpr uint32_t kHalfOfLastPlace = 0x8000;
  constexpr uint16_t kLeastNormal = 0x0080;
  const uint16_t* halves = scales.constants<uint16_t>();
  uint16_t* converted = graph.Allocate<uint16_t>(scales.count());
  for (int64_t block = 0, blocks = scales.count(); block < blocks; ++block) {
    const uint32_t bits = fp16_ieee_to_fp32_bits(halves[block]);
    converted[block] = std::max<uint16_t>((bits + kHalfOfLastPlace) >> 16, kLeastNormal);
  }
  return converted;
}

}  // namespace

uint32_t DefineIntegerWeights(XnnpackGraph& graph, const Weights& weights) {
  Value& values = *weights.values;
  if (values.type == kTfLiteInt8)
    return DefineWithScales(graph, weights, xnn_datatype_qcint8, 0, values.constants<void>());
  const uint8_t* halves = UnsignedHalves(graph, values);
  if (!weights.block_scales)
    return DefineWithScales(graph, weights, xnn_datatype_qcint4, kInt4ZeroPoint, halves);

  const XnnpackShape shape(values.shape);
  uint32_t id = XNN_INVALID_VALUE_ID;
  graph.Check(xnn_define_blockwise_quantized_tensor_value(
      graph.subgraph(), xnn_datatype_qbint4, kInt4ZeroPoint,
      Bfloat16Scales(graph, *weights.block_scales), shape.rank, weights.unit_axis,
      weights.block_size, shape.sizes, halves, id, /*flags=*/0, &id));
  return id;
}

uint32_t RoundToBytes(XnnpackGraph& graph, Value* input, int rounded_axes) {
  const XnnpackShape shape(input->shape);
  uint32_t id = XNN_INVALID_VALUE_ID;
  graph.Check(xnn_define_dynamically_quantized_tensor_value(graph.subgraph(), xnn_datatype_qdint8,
                                                            shape.rank, rounded_axes, shape.sizes,
                                                            id, /*flags=*/0, &id));
  graph.Check(xnn_define_unary(graph.subgraph(), xnn_unary_convert, nullptr, graph.IdOf(input), id,
                               /*flags=*/0));
  return id;
}

}  // namespace tflite_builder::delegate
