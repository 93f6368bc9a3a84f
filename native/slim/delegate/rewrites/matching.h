// What the rewrites ask about values. Exporters put reshapes anywhere, so these look through them.
#ifndef TFLITE_BUILDER_DELEGATE_REWRITES_MATCHING_H_
#define TFLITE_BUILDER_DELEGATE_REWRITES_MATCHING_H_

#include <optional>

#include "delegate/graph.h"

namespace tflite_builder::delegate {

Value* BeforeReshapes(Value* value);

inline bool AreSame(Value* one, Value* other) {
  return BeforeReshapes(one) == BeforeReshapes(other);
}

// Returns the value's producer if it is of this kind and does not clamp, or else null.
Operation* MadeBy(Value* value, Kind kind);

// Returns the value's producer if only one operation reads what that makes, or else null.
Operation* MadeOnlyForReader(Value* value);

std::optional<float> ScalarOf(Value* value);

// Tells whether the value is constant floats along a last axis of this size, and has no others.
bool IsConstantRow(const Value& value, int64_t width);

// An operation on some value and one constant number.
struct WithScalar {
  Value* value;
  float scalar;
};

// This is for kinds whose inputs may come in either order.
std::optional<WithScalar> MadeWithScalar(Value* value, Kind kind);

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_REWRITES_MATCHING_H_
