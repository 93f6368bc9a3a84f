#include "kernels/weights/inputs.h"

#include <cmath>

namespace tflite_builder::kernels {
namespace {

constexpr float kLowestStep = -128;
constexpr float kHighestStep = 127;

float RoundFloats(const std::vector<float>& reals, int16_t* values) {
  float lowest = 0;
  float highest = 0;
  for (const float real : reals) {
    lowest = std::min(lowest, real);
    highest = std::max(highest, real);
  }
  if (lowest == highest) {
    std::fill_n(values, reals.size(), 0);
    return 1;
  }

  const float steps_per_unit = (kHighestStep - kLowestStep) / (highest - lowest);
  const float zero_point =
      Saturate(std::nearbyint(kLowestStep - lowest * steps_per_unit), kLowestStep, kHighestStep);
  for (const float real : reals) {
    const float steps = std::nearbyint(real * steps_per_unit);
    *values++ = Saturate(steps, kLowestStep - zero_point, kHighestStep - zero_point);
  }
  return 1 / steps_per_unit;
}

}  // namespace

float ReadAsSteps(const TfLiteTensor& input, Span span, int16_t* values) {
  if (input.type == kTfLiteFloat32 || input.type == kTfLiteFloat16) {
    std::vector<float> reals(span.count);
    ReadAsFloat(input, span, reals.data());
    return RoundFloats(reals, values);
  }
  ReadAsInt16(input, span, values);
  const int zero_point = input.params.zero_point;
  for (int64_t index = 0; index < span.count; ++index) values[index] -= zero_point;
  return input.params.scale;
}

}  // namespace tflite_builder::kernels
