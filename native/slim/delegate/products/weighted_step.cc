#include "delegate/products/weighted_step.h"

namespace tflite_builder::delegate {
namespace {

// With this many rows, it costs only a percent or two to make each panel anew in every run. The
// weights then need no second copy, and the first result comes sooner.
constexpr int64_t kRowsThatHidePacking = 500;
constexpr int64_t kSmallPanels = 256 << 10;

vector::Number NumberOf(TfLiteType type) {
  if (type == kTfLiteFloat32) return vector::Number::kFloat;
  return type == kTfLiteInt4 ? vector::Number::kInt4 : vector::Number::kInt8;
}

}  // namespace

WeightedStep::WeightedStep(const char* name, Value* input, const Weights& weights, Limits limits,
                           Value* output)
    : Step(name, {input, weights.values, weights.bias, weights.block_scales, nullptr}, output),
      weights_(weights) {
  this->limits = limits;
  epilogue_.units = weights.units();
}

bool WeightedStep::Prepare(char*) {
  if (epilogue_.slopes) epilogue_.slopes->Pin();
  if (weights_.values->is_float() || weights_.block_scales) return true;
  scales_.resize(weights_.units());
  for (int unit = 0; unit < weights_.units(); ++unit) {
    const float scale = weights_.ScaleOf(unit);
    scales_[unit] = output->is_float() ? scale : inputs[kInput]->scale * scale / output->scale;
  }
  return true;
}

vector::ProductOutput WeightedStep::Output() const {
  vector::ProductOutput results = {output->bytes, NumberOf(output->type), epilogue_.units};
  if (inputs[kBias]) results.bias = inputs[kBias]->bytes;
  results.scales = scales_.data();
  if (!output->is_float()) {
    results.lowest = Quantize(limits->lowest, *output);
    results.highest = Quantize(limits->highest, *output);
    results.zero_point = output->zero_point;
    return results;
  }
  results.lowest = limits->lowest;
  results.highest = limits->highest;
  if (inputs[kAddend]) results.addend = inputs[kAddend]->values<float>();
  results.addend_width = epilogue_.addend_width;
  if (epilogue_.slopes) results.slopes = epilogue_.slopes->values<float>();
  results.activation = epilogue_.curve;
  return results;
}

ProductStep::ProductStep(const char* name, Value* input, const Weights& weights, Limits limits,
                         Value* output)
    : WeightedStep(name, input, weights, limits, output),
      kernels_(OwnProductKernels(weights.arithmetic)) {
  product_.input.rows = output->count() / weights.units();
  product_.weights = {nullptr, NumberOf(weights.values->type), weights.units(), weights.depth()};
}

Step::Needs ProductStep::PlanProduct(int64_t scratch_size) {
  const int64_t rows = product_.input.rows;
  const int64_t panels_size = SizeOfAllPanels(kernels_, product_);
  // Panels of int4 hold bytes, so they would take twice the memory of the weights.
  const bool can_pack_in_each_run =
      weights_.values->stored && panels_size > kSmallPanels &&
      (rows >= kRowsThatHidePacking || weights_.values->type == kTfLiteInt4);
  const bool needs_panels =
      rows > vector::kMostRowsWithoutPanels || product_.input.line_stride != 0;
  keeps_panels_ = weights_.values->is_constant() && needs_panels && !can_pack_in_each_run;
  if (keeps_panels_) return {panels_size, scratch_size};
  return {0, scratch_size, kernels_.panel_size(product_)};
}

bool ProductStep::Prepare(char* kept) {
  if (weights_.block_scales)
    product_.weights.block_scales = weights_.block_scales->constants<uint16_t>();
  if (keeps_panels_) {
    product_.weights.values = weights_.values->constants<void>();
    PackAllPanels(kernels_, product_, kept);
    product_.weights.panels = kept;
  }
  WeightedStep::Prepare(kept);
  if (keeps_panels_) std::exchange(inputs[kWeights], nullptr)->Release();
  return true;
}

void ProductStep::RunProduct(const vector::Workers& workers) {
  product_.weights.values = weights_.values->bytes;
  product_.output = Output();
  Multiply(kernels_, product_, workers);
}

}  // namespace tflite_builder::delegate
