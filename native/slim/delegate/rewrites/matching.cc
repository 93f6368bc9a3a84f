#include "delegate/rewrites/matching.h"

#include "delegate/steps/move.h"

namespace tflite_builder::delegate {
namespace {

bool IsReshaped(const Value& value) {
  return value.producer && value.producer->kind == Kind::kMove &&
         static_cast<const Move*>(value.producer)->only_reshapes();
}

}  // namespace

Value* BeforeReshapes(Value* value) {
  while (IsReshaped(*value)) value = value->producer->inputs[0];
  return value;
}

Operation* MadeBy(Value* value, Kind kind) {
  Operation* producer = BeforeReshapes(value)->producer;
  return producer && producer->kind == kind && !producer->has_limits() ? producer : nullptr;
}

Operation* MadeOnlyForReader(Value* value) {
  while (value->readers == 1 && IsReshaped(*value)) value = value->producer->inputs[0];
  return value->readers == 1 ? value->producer : nullptr;
}

std::optional<float> ScalarOf(Value* value) {
  value = BeforeReshapes(value);
  if (!value->is_constant() || !value->is_float() || value->count() != 1) return std::nullopt;
  return *value->constants<float>();
}

bool IsConstantRow(const Value& value, int64_t width) {
  return value.is_constant() && value.is_float() && value.width() == width &&
         value.count() == width;
}

std::optional<WithScalar> MadeWithScalar(Value* value, Kind kind) {
  const Operation* operation = MadeBy(value, kind);
  for (int side = 0; operation && side < 2; ++side) {
    if (const std::optional<float> scalar = ScalarOf(operation->inputs[side]))
      return WithScalar{operation->inputs[1 - side], *scalar};
  }
  return std::nullopt;
}

}  // namespace tflite_builder::delegate
