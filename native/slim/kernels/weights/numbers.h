// Reads the stored numbers of a tensor whose type is known only at run time.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_NUMBERS_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_NUMBERS_H_

#include <cstdint>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {

// The positions of `count` values of a tensor.
struct Span {
  int64_t first;
  int64_t count;
  int64_t stride = 1;
};

// Reads one number of a whole-byte type. A model's file need not align its constants.
double ReadNumber(TfLiteType type, const void* numbers, int64_t index);

// Reads from a tensor of an integer type of at most 16 bits, or the bits of one of float16.
void ReadAsInt16(const TfLiteTensor& tensor, Span span, int16_t* values);

// Reads from a tensor of float32 or float16.
void ReadAsFloat(const TfLiteTensor& tensor, Span span, float* values);

// Holds a number to a range. Unlike std::clamp, this leaves no NaN, so the result is safe to cast.
template <typename Real>
Real Saturate(Real number, Real lowest, Real highest) {
  return number > highest ? highest : number > lowest ? number : lowest;
}

struct IntegerRange {
  int lowest;
  int highest;
};

// Returns the range of an integer type of at most 16 bits.
IntegerRange RangeOf(TfLiteType type);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_NUMBERS_H_
