#include "kernels/stablehlo/operations.h"

#include <climits>
#include <cstring>
#include <type_traits>

#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

template <Operation kOperation, typename Value>
Value Apply(Value left, Value right) {
  // Integers are worked on without a sign, so that they may overflow.
  using Unsigned = std::conditional_t<sizeof(Value) == sizeof(uint64_t), uint64_t, uint32_t>;
  using Real = std::conditional_t<std::is_same_v<Value, double>, double, float>;
  using Number = std::conditional_t<std::is_integral_v<Value>, Unsigned, Real>;
  const auto first = static_cast<Number>(left);
  const auto second = static_cast<Number>(right);

  if constexpr (kOperation == Operation::kAdd) {
    return static_cast<Value>(first + second);
  } else if constexpr (kOperation == Operation::kMultiply) {
    return static_cast<Value>(first * second);
  } else if constexpr (kOperation == Operation::kMinimum) {
    return right < left || second != second ? right : left;
  } else if constexpr (kOperation == Operation::kMaximum) {
    return right > left || second != second ? right : left;
  } else if constexpr (kOperation == Operation::kAll) {
    return static_cast<Value>(first != 0 && second != 0);
  } else if constexpr (kOperation == Operation::kAny) {
    return static_cast<Value>(first != 0 || second != 0);
  } else if constexpr (kOperation == Operation::kBitwiseAnd) {
    return static_cast<Value>(first & second);
  } else {
    return second < sizeof(Value) * CHAR_BIT ? static_cast<Value>(first << second) : 0;
  }
}

// A constant in a model's file need not be aligned, so values are read as bytes.
template <Operation kOperation, typename Value>
void ApplyToRow(char* target, const char* source, BoxAxis axis) {
  for (int64_t at = 0; at < axis.size; ++at) {
    Value left, right;
    std::memcpy(&left, target + at * axis.target_step, sizeof(Value));
    std::memcpy(&right, source + at * axis.source_step, sizeof(Value));
    left = Apply<kOperation>(left, right);
    std::memcpy(target + at * axis.target_step, &left, sizeof(Value));
  }
}

template <typename Value>
RowFunction RowFunctionOf(Operation operation) {
  if constexpr (std::is_integral_v<Value>) {
    if (operation == Operation::kBitwiseAnd) return ApplyToRow<Operation::kBitwiseAnd, Value>;
    if (operation == Operation::kShiftLeft) return ApplyToRow<Operation::kShiftLeft, Value>;
  }
  switch (operation) {
    case Operation::kAdd: return ApplyToRow<Operation::kAdd, Value>;
    case Operation::kMultiply: return ApplyToRow<Operation::kMultiply, Value>;
    case Operation::kMinimum: return ApplyToRow<Operation::kMinimum, Value>;
    case Operation::kMaximum: return ApplyToRow<Operation::kMaximum, Value>;
    case Operation::kAll: return ApplyToRow<Operation::kAll, Value>;
    case Operation::kAny: return ApplyToRow<Operation::kAny, Value>;
    default: return nullptr;
  }
}

// Every operation on bools is an "and" or an "or". A file may hold any byte as a bool.
template <>
[[maybe_unused]] RowFunction RowFunctionOf<bool>(Operation operation) {
  const bool is_or = operation == Operation::kAdd || operation == Operation::kMaximum ||
                     operation == Operation::kAny;
  return is_or ? ApplyToRow<Operation::kAny, uint8_t> : ApplyToRow<Operation::kAll, uint8_t>;
}

}  // namespace

TfLiteStatus FindRowFunction(Node node, Operation operation, TfLiteType type, RowFunction& found) {
  return ForType<float, Float16, BFloat16, double, bool, int8_t, int16_t, int32_t, int64_t, uint8_t,
                 uint16_t, uint32_t, uint64_t>(node, type, [&](auto zero) {
    found = RowFunctionOf<decltype(zero)>(operation);
    REQUIRE(node, found, "This operation is not defined for %s.", TfLiteTypeGetName(type));
    return kTfLiteOk;
  });
}

bool IsQuantized(const TfLiteTensor& tensor) {
  constexpr TypeSet kUnscaled =
      Types(kTfLiteFloat16, kTfLiteBFloat16, kTfLiteFloat32, kTfLiteFloat64, kTfLiteBool);
  return tensor.quantization.type != kTfLiteNoQuantization && !(kUnscaled & Types(tensor.type));
}

bool QuantizedAlike(const TfLiteTensor& one, const TfLiteTensor& other) {
  return one.params.scale == other.params.scale && one.params.zero_point == other.params.zero_point;
}

}  // namespace tflite_builder::kernels
