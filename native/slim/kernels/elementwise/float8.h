// The 8-bit floating-point types. They only store values.
#ifndef TFLITE_BUILDER_KERNELS_ELEMENTWISE_FLOAT8_H_
#define TFLITE_BUILDER_KERNELS_ELEMENTWISE_FLOAT8_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "runtime/newer_schema.h"

namespace tflite_builder::kernels {

// Without its sign, a value's bits count upwards from zero to kLargestFinite. The next pattern is
// what a value overflows to: infinity if the type has one, and otherwise NaN.
template <TfLiteType kTensorType, int kFractionBits, int kLargestFinite>
class Float8 {
 public:
  static constexpr TfLiteType kType = kTensorType;

  Float8() = default;
  explicit Float8(float value)
      : bits_(Encode(std::abs(value)) | (std::signbit(value) ? kSign : 0)) {}

  operator float() const { return bits_ & kSign ? -Decode(bits_ - kSign) : Decode(bits_); }

 private:
  static constexpr int kSign = 0x80;
  static constexpr int kNotANumber = 0x7F;
  static constexpr int kOverflow = kLargestFinite + 1;
  static constexpr int kLowestExponent = 2 - (1 << (6 - kFractionBits));

  static int Encode(float magnitude) {
    if (std::isnan(magnitude)) return kNotANumber;
    if (std::isinf(magnitude)) return kOverflow;
    if (magnitude == 0) return 0;
    const int exponent = std::max(std::ilogb(magnitude), kLowestExponent);
    const int steps = std::nearbyint(std::ldexp(magnitude, kFractionBits - exponent));
    return std::min(((exponent - kLowestExponent) << kFractionBits) + steps, kOverflow);
  }

  static float Decode(int bits) {
    if (bits > kLargestFinite) return bits == kOverflow && bits != kNotANumber ? INFINITY : NAN;
    const int doublings = std::max((bits >> kFractionBits) - 1, 0);
    const float steps = bits - (doublings << kFractionBits);
    return std::ldexp(steps, kLowestExponent + doublings - kFractionBits);
  }

  uint8_t bits_;
};

using Float8E4M3FN = Float8<kTfLiteFloat8E4M3FN, 3, 0x7E>;
using Float8E5M2 = Float8<kTfLiteFloat8E5M2, 2, 0x7B>;

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_ELEMENTWISE_FLOAT8_H_
