#include "vector/activation.h"

#include "vector/loops/exponential.h"

namespace tflite_builder::vector {
namespace {

ALWAYS_INLINE Floats Magnitude(Floats values) { return __builtin_elementwise_abs(values); }

ALWAYS_INLINE Floats Sigmoid(Floats values) {
  const Floats small = ExpOfNegative(-Magnitude(values));
  return (values < 0.0f ? small : Floats(1)) / (small + 1.0f);
}

// The normal distribution's tail is formula 26.2.17 of Abramowitz and Stegun, good to 7.5e-8.
ALWAYS_INLINE Floats Gelu(Floats values) {
  constexpr float kDensityAtZero = 0.398942280f;
  const Floats t = 1.0f / (Magnitude(values) * 0.2316419f + 1.0f);
  Floats series = t * (1.330274429f * kDensityAtZero) - 1.821255978f * kDensityAtZero;
  series = series * t + 1.781477937f * kDensityAtZero;
  series = series * t - 0.356563782f * kDensityAtZero;
  series = series * t + 0.319381530f * kDensityAtZero;
  const Floats tail = series * t * ExpOfNegative(values * values * -0.5f);
  return values * (values < 0.0f ? tail : 1.0f - tail);
}

// Half of 1 + tanh(u) is the sigmoid of 2u.
ALWAYS_INLINE Floats TanhGelu(Floats values) {
  constexpr float kTwiceRootOfTwoOverPi = 1.59576912f;
  constexpr float kCubicWeight = 0.044715f;
  return values * Sigmoid(kTwiceRootOfTwoOverPi * values * (values * values * kCubicWeight + 1.0f));
}

ALWAYS_INLINE Floats HardSwish(Floats values) {
  return values * Clamp(values * (1.0f / 6) + 0.5f, Floats(0), Floats(1));
}

template <typename Curve>
ALWAYS_INLINE void Apply(const ActivatedPart part, Curve curve) {
  for (int64_t row = 0; row < part.rows; ++row) {
    const float* input = part.input + row * part.row_stride;
    float* output = part.output + row * part.row_stride;
    for (int64_t column = part.first_column; column < part.end_column; column += kLanes) {
      const int64_t left = part.end_column - column;
      StoreFirst(output + column, left, curve(LoadFirst(input + column, left)));
    }
  }
}

}  // namespace

template <>
void Activate<kThisSet>(Activation activation, const ActivatedPart& part) {
  switch (activation) {
    case Activation::kNone:
      return;
    case Activation::kGelu:
      return Apply(part, [](Floats values) { return Gelu(values); });
    case Activation::kTanhGelu:
      return Apply(part, [](Floats values) { return TanhGelu(values); });
    case Activation::kHardSwish:
      return Apply(part, [](Floats values) { return HardSwish(values); });
    case Activation::kSwish:
      return Apply(part, [](Floats values) { return values * Sigmoid(values); });
  }
}

}  // namespace tflite_builder::vector
