// The 16-bit floating-point types. They only store values: arithmetic on them is done in float.
#ifndef TFLITE_BUILDER_KERNELS_SUPPORT_SMALL_FLOATS_H_
#define TFLITE_BUILDER_KERNELS_SUPPORT_SMALL_FLOATS_H_

#include <cmath>
#include <cstdint>

#include "fp16.h"

namespace tflite_builder::kernels {

struct Float16 {
  Float16() = default;
  explicit Float16(float value) : bits(fp16_ieee_from_fp32_value(value)) {}
  operator float() const { return fp16_ieee_to_fp32_value(bits); }

  uint16_t bits;
};

// This is the upper half of a float.
struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(float value) : bits(std::isnan(value) ? kNotANumber : RoundToEven(value)) {}
  operator float() const { return fp32_from_bits(uint32_t{bits} << 16); }

  uint16_t bits;

 private:
  static constexpr uint16_t kNotANumber = 0x7FC0;

  static uint16_t RoundToEven(float value) {
    const uint32_t whole = fp32_to_bits(value);
    const uint32_t is_odd = (whole >> 16) & 1;
    return (whole + 0x7FFF + is_odd) >> 16;
  }
};

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_SUPPORT_SMALL_FLOATS_H_
