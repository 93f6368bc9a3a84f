#ifndef TFLITE_BUILDER_VECTOR_LOOPS_EXPONENTIAL_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_EXPONENTIAL_H_

#include "vector/loops/lanes.h"

namespace tflite_builder::vector {
namespace {

// Returns e to a power that is at most 0, with a relative error below 3e-7.
ALWAYS_INLINE Floats ExpOfNegative(Floats power) {
  constexpr float kLog2OfE = 1.44269504f;
  // The logarithm of 2 comes in two parts, so that an integer times the first is exact.
  constexpr float kLogOf2Head = 0.693359375f;
  constexpr float kLogOf2Tail = -2.12194440e-4f;
  constexpr float kLeastNormalPower = -87.3f;
  constexpr int kMantissaBits = 23;
  constexpr int kExponentBias = 127;

  // The result is 2^doublings * e^rest, and a short Taylor series is enough for so small a rest.
  const Floats rounded = power * kLog2OfE + (kRounder + kExponentBias);
  const Floats doublings = rounded - (kRounder + kExponentBias);
  const Floats rest = power - doublings * kLogOf2Head - doublings * kLogOf2Tail;
  Floats series = rest * (1.0f / 720) + 1.0f / 120;
  series = series * rest + 1.0f / 24;
  series = series * rest + 1.0f / 6;
  series = series * rest + 0.5f;
  series = series * rest + 1.0f;
  series = series * rest + 1.0f;
  const auto two_to_the_doublings =
      Reinterpret<Floats>(Reinterpret<Vector<uint32_t>>(rounded) << kMantissaBits);
  return power < kLeastNormalPower ? Floats(0) : series * two_to_the_doublings;
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_EXPONENTIAL_H_
