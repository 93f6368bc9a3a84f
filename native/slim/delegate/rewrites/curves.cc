// Finds swish and the tanh form of GELU where a model spells them out.
//
// Exporters order the factors in many ways, so this does not match a pattern. It computes the
// operations at some points, which is enough to tell such smooth functions apart.
#include <cmath>

#include "delegate/rewrites/matching.h"
#include "delegate/steps/curve.h"

namespace tflite_builder::delegate {
namespace {

using vector::Activation;

constexpr float kPoints[] = {-3, -1.5f, -0.4f, 0.3f, 1, 2.2f, 4, 11};
// This allows for the rounding of a model's constants to float32.
constexpr float kTolerance = 1e-6f;
constexpr int kDeepestFormula = 9;

// Returns NaN unless the value is a smooth function of `variable` alone.
float Evaluate(Value* value, const Value* variable, float point, int depth_left) {
  if (value == variable) return point;
  if (const std::optional<float> scalar = ScalarOf(value)) return *scalar;
  const Operation* operation = value->producer;
  if (!operation || operation->has_limits() || depth_left == 0) return NAN;
  const auto input = [&](int position) {
    return Evaluate(operation->inputs[position], variable, point, depth_left - 1);
  };
  switch (operation->kind) {
    case Kind::kAdd:
      return input(0) + input(1);
    case Kind::kMultiply:
      return input(0) * input(1);
    case Kind::kSigmoid:
      return 1 / (1 + std::exp(-input(0)));
    case Kind::kSquare:
      return input(0) * input(0);
    case Kind::kTanh:
      return std::tanh(input(0));
    default:
      return NAN;
  }
}

bool Computes(Activation curve, Value* result, const Value* variable) {
  for (const float point : kPoints) {
    const float found = Evaluate(result, variable, point, kDeepestFormula);
    float expected;
    FOR_THIS_PROCESSOR(vector::Activate)(curve,
                                         {&point, &expected, /*rows=*/1, /*row_stride=*/1, 0, 1});
    if (!(std::abs(found - expected) <= kTolerance * std::abs(point))) return false;
  }
  return true;
}

bool TryVariable(Graph& graph, Value* result, Value* variable) {
  if (variable->is_constant() || variable->count() != result->count()) return false;
  for (const Activation curve : {Activation::kSwish, Activation::kTanhGelu}) {
    if (!Computes(curve, result, variable)) continue;
    graph.Replace(graph.New<Curve>(curve, variable, result));
    return true;
  }
  return false;
}

}  // namespace

// Both curves have the variable as a factor, of the last product or of the one before.
void FuseCurve(Graph& graph, Operation& last) {
  if (last.kind != Kind::kMultiply) return;
  for (Value* factor : last.inputs) {
    if (TryVariable(graph, last.output, factor)) return;
    if (!factor->producer || factor->producer->kind != Kind::kMultiply) continue;
    for (Value* inner_factor : factor->producer->inputs) {
      if (TryVariable(graph, last.output, inner_factor)) return;
    }
  }
}

}  // namespace tflite_builder::delegate
