// Lets our own products add a residual and apply an activation as they write their results.
#include "delegate/epilogue.h"
#include "delegate/rewrites/matching.h"
#include "delegate/steps/curve.h"
#include "delegate/steps/pad.h"
#include "delegate/weights.h"

namespace tflite_builder::delegate {
namespace {

using vector::Activation;

// Returns the product that makes an input, if it is free to take on more.
Operation* OpenProduct(const Operation& last, int position) {
  Operation* maker = MadeOnlyForReader(last.inputs[position]);
  const bool is_open = maker && maker->epilogue() && !maker->epilogue()->has_activation();
  return is_open && maker->output->count() == last.output->count() ? maker : nullptr;
}

// MediaPipe's models widen a residual with channels of zeros, which need not be added.
Value* WithoutZeroChannels(Value* addend, int units) {
  if (!addend->producer || addend->producer->kind != Kind::kPad || addend->width() != units)
    return addend;
  const auto& pad = static_cast<const Pad&>(*addend->producer);
  Value* narrow = pad.inputs[0];
  const bool pads_only_channels = narrow->count() / narrow->width() == addend->count() / units;
  return pads_only_channels && pad.FillsWith(0) && !pad.before.empty() && pad.before.back() == 0
             ? narrow
             : addend;
}

void FuseAddend(Graph& graph, Operation& sum) {
  for (const int side : {0, 1}) {
    Operation* product = OpenProduct(sum, side);
    Value* addend = sum.inputs[1 - side];
    if (!product || product->has_limits() || product->inputs[kAddend] ||
        addend->count() != sum.output->count())
      continue;
    Epilogue& epilogue = *product->epilogue();
    const int64_t rows = addend->count() / epilogue.units;
    addend = WithoutZeroChannels(addend, epilogue.units);
    epilogue.addend_width = addend->count() / rows;
    product->limits = sum.limits;
    graph.SetInput(*product, kAddend, addend);
    graph.Merge(*product, sum);
    return;
  }
}

void FuseActivation(Graph& graph, Operation& last, Activation curve) {
  Operation* product = OpenProduct(last, 0);
  if (!product || last.has_limits()) return;
  product->epilogue()->curve = curve;
  graph.Merge(*product, last);
}

void FuseSlopes(Graph& graph, Operation& prelu) {
  Operation* product = OpenProduct(prelu, 0);
  Value* slopes = prelu.inputs[1];
  if (!product || prelu.has_limits() || !IsConstantRow(*slopes, product->epilogue()->units)) return;
  product->epilogue()->slopes = slopes;
  graph.Merge(*product, prelu);
}

}  // namespace

void FuseEpilogue(Graph& graph, Operation& last) {
  if (last.kind == Kind::kAdd) FuseAddend(graph, last);
  if (last.kind == Kind::kCurve) FuseActivation(graph, last, static_cast<const Curve&>(last).curve);
  if (last.kind == Kind::kHardSwish) FuseActivation(graph, last, Activation::kHardSwish);
  if (last.kind == Kind::kPrelu) FuseSlopes(graph, last);
}

}  // namespace tflite_builder::delegate
