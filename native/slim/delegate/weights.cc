#include "delegate/weights.h"

#include <cmath>

#include "delegate/reader.h"

namespace tflite_builder::delegate {
namespace {

// XNNPACK's integer kernels scale their sums by a ratio. Only those of uint8 need a least one.
constexpr float kLeastRatio = 0x1p-32f;
constexpr float kRatiosEnd = 256;

constexpr int kLeastBlockSize = 32;

// A row of an odd number of int4 would not start on a byte.
bool HasWholeRows(const Weights& weights) {
  return weights.values->type != kTfLiteInt4 || weights.depth() % 2 == 0;
}

bool HasUsableBlocks(const Weights& weights) {
  const Value& scales = *weights.block_scales;
  if (weights.values->type != kTfLiteInt4 || scales.type != kTfLiteFloat16 ||
      weights.block_size % kLeastBlockSize != 0 || weights.depth() % weights.block_size != 0 ||
      scales.count() * weights.block_size != weights.values->count()) {
    return false;
  }
  // Read as integers, the negative and the infinite numbers of float16 are the highest.
  constexpr uint16_t kInfinity = 0x7C00;
  const uint16_t* bits = weights.block_scales->constants<uint16_t>();
  uint16_t highest = 0;
  for (int64_t block = 0, blocks = scales.count(); block < blocks; ++block)
    highest = std::max(highest, bits[block]);
  return highest < kInfinity;
}

Arithmetic ArithmeticOnFloats(const Weights& weights) {
  if (weights.values->is_float()) return kFloat32;
  if (weights.block_scales) return HasUsableBlocks(weights) ? kBlockwiseInt4 : kNoArithmetic;
  if (!HasScaleForEachUnit(weights) || !HasWholeRows(weights)) return kNoArithmetic;
  return weights.values->type == kTfLiteInt8 ? kDynamicInt8 : kDynamicInt4;
}

Arithmetic ArithmeticOnIntegers(const ModelNode& node, const Value& input, const Weights& weights) {
  const Value& output = *node.output();
  if (!node.CanComputeOn(input) || !node.CanComputeOn(output) || weights.block_scales)
    return kNoArithmetic;
  const bool is_signed = input.type == kTfLiteInt8;
  if (is_signed ? !HasScaleForEachUnit(weights) : !node.CanComputeOn(*weights.values))
    return kNoArithmetic;
  for (int unit = 0; unit < weights.units(); ++unit) {
    const float ratio = input.scale * weights.ScaleOf(unit) / output.scale;
    if (!IsWithin(ratio, is_signed ? 0 : kLeastRatio, kRatiosEnd)) return kNoArithmetic;
  }
  return is_signed ? kInt8 : kUint8;
}

// Weights that the model dequantises can stay as small as they are stored.
void KeepNarrow(const ModelNode& node, Weights& weights) {
  Weights narrow = weights;
  narrow.values = weights.values->made_from;
  if (!narrow.values || !narrow.values->stored || !HasScaleForEachUnit(narrow) ||
      !HasWholeRows(narrow))
    return;
  narrow.arithmetic = narrow.values->type == kTfLiteInt8 ? kWeightOnlyInt8 : kWeightOnlyInt4;
  if (!node.Allows(narrow.arithmetic)) return;
  for (int unit = 0; narrow.bias && unit < narrow.units(); ++unit) {
    if (!std::isfinite(narrow.BiasInSteps(unit))) return;
  }
  weights = narrow;
}

Value* WidenedToBytes(Graph& graph, Value* narrow) {
  Value* wide = graph.NewValueLike(*narrow, narrow->shape);
  wide->type = kTfLiteInt8;
  wide->made_from = narrow;
  wide->make = [narrow](char* values) {
    const uint8_t* pairs = narrow->constants<uint8_t>();
    for (int64_t position = 0, count = narrow->count(); position < count; ++position) {
      const int half = pairs[position / 2] >> (position % 2 * 4) & 0xF;
      values[position] = (half ^ 8) - 8;
    }
  };
  return wide;
}

}  // namespace

float Weights::ScaleOf(int unit) const {
  const TfLiteFloatArray& scales = *values->quantization->scale;
  return scales.data[scales.size > 1 ? unit : 0];
}

bool HasScaleForEachUnit(const Weights& weights) {
  const TfLiteAffineQuantization* quantization = weights.values->quantization;
  const TfLiteType type = weights.values->type;
  if (!quantization || (type != kTfLiteInt8 && type != kTfLiteInt4)) return false;
  const int count = quantization->scale->size;
  if (count != 1 &&
      (count != weights.units() || quantization->quantized_dimension != weights.unit_axis))
    return false;
  for (int channel = 0; channel < count; ++channel) {
    const float scale = quantization->scale->data[channel];
    if (quantization->zero_point->data[channel] != 0 || scale < 0 || !std::isnormal(scale))
      return false;
  }
  return true;
}

std::optional<Weights> ReadWeights(const ModelNode& node, const Value& input, Weights weights) {
  if (input.rank() > XNN_MAX_TENSOR_DIMS || node.output()->type != input.type) return std::nullopt;
  const TfLiteType bias_type = input.is_float() ? kTfLiteFloat32 : kTfLiteInt32;
  if (weights.bias && (weights.bias->type != bias_type || weights.bias->count() != weights.units()))
    return std::nullopt;
  const bool is_constant =
      weights.values->is_constant() && (!weights.bias || weights.bias->is_constant());
  const bool may_vary = node.op() == kTfLiteBuiltinFullyConnected && weights.values->is_float();
  if (!is_constant && !may_vary) return std::nullopt;

  if (const Kernel* kernel = node.our_kernel()) {
    const Kernel::WeightBlocks blocks = kernel->weight_blocks();
    if (blocks.are_irregular) return std::nullopt;
    weights.block_scales = node.reader().ValueOf(blocks.scales_tensor);
    weights.block_size = blocks.size;
  }
  weights.arithmetic =
      input.is_float() ? ArithmeticOnFloats(weights) : ArithmeticOnIntegers(node, input, weights);
  if (weights.arithmetic == kFloat32 && is_constant) KeepNarrow(node, weights);
  if (weights.arithmetic == kInt8 && weights.values->type == kTfLiteInt4) {
    weights.values = WidenedToBytes(node.graph(), weights.values);
  }
  if (!node.Allows(weights.arithmetic)) return std::nullopt;
  return weights;
}

}  // namespace tflite_builder::delegate
