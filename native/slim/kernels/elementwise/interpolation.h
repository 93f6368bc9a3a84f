// The reference does not compute a costly function of int16 values. It interpolates in a table,
// which near a pole is thousands of steps from the true value. So we must interpolate as it does.
#ifndef TFLITE_BUILDER_KERNELS_ELEMENTWISE_INTERPOLATION_H_
#define TFLITE_BUILDER_KERNELS_ELEMENTWISE_INTERPOLATION_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tensorflow/lite/core/c/common.h"

namespace tflite_builder::kernels {

class InterpolationTable {
 public:
  // `function` maps real numbers. The output's zero point must be 0.
  template <typename Function>
  void Fill(const Function& function, TfLiteQuantizationParams input, float output_scale) {
    const float start = input.scale * (float{INT16_MIN} - input.zero_point);
    const float end = input.scale * (float{INT16_MAX} - input.zero_point);
    const float width = (end - start) / kSegments;
    const float steps_per_unit = 65536 / (output_scale * INT16_MAX - output_scale * INT16_MIN);
    const auto steps_at = [&](float value) { return function(value) * steps_per_unit; };

    for (int segment = 0; segment < kSegments; ++segment) {
      const float left = start + segment * width;
      const float at_left = std::round(steps_at(left));
      const float at_right = steps_at(start + (segment + 1) * width);
      const float error_in_middle =
          std::round((at_left + at_right) / 2) - std::round(steps_at(left + width / 2));
      // Moving the knot shares the error between the segment's end and its middle.
      knots_[segment] = Saturate(at_left - std::round(error_in_middle / 2));
    }
    knots_[kSegments] = Saturate(std::round(steps_at(end)));
  }

  int16_t At(int16_t value) const {
    const int from_start = value - INT16_MIN;
    const int16_t* knot = knots_ + (from_start >> kWidthBits);
    const int rise = (knot[1] - knot[0]) * (from_start % kWidth);
    return knot[0] + ((rise + kWidth / 2) >> kWidthBits);
  }

 private:
  static constexpr int kWidthBits = 7;
  static constexpr int kWidth = 1 << kWidthBits;
  static constexpr int kSegments = 65536 / kWidth;

  // In this order the comparisons turn NaN into the lowest value.
  static int16_t Saturate(float steps) {
    return std::min<float>(INT16_MAX, std::max<float>(INT16_MIN, steps));
  }

  int16_t knots_[kSegments + 1];
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_ELEMENTWISE_INTERPOLATION_H_
