#include "kernels/weights/numbers.h"

#include <algorithm>
#include <cstring>

#include "kernels/support/for_type.h"
#include "kernels/support/packed.h"
#include "kernels/support/small_floats.h"

namespace tflite_builder::kernels {
namespace {

template <typename Stored>
Stored ReadUnaligned(const void* numbers, int64_t index) {
  Stored number;
  std::memcpy(&number, static_cast<const char*>(numbers) + index * sizeof(Stored), sizeof(Stored));
  return number;
}

template <typename Stored, typename Value>
void Convert(const void* numbers, Span span, Value* __restrict values) {
  if (span.stride == 1) {
#pragma clang loop vectorize(enable)
    for (int64_t index = 0; index < span.count; ++index) {
      values[index] = ReadUnaligned<Stored>(numbers, span.first + index);
    }
    return;
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (int64_t index = 0; index < span.count; ++index) {
    values[index] = ReadUnaligned<Stored>(numbers, span.first + index * span.stride);
  }
}

void ConvertPacked(const TfLiteTensor& tensor, Span span, int16_t* values) {
  constexpr int64_t kMostAtOnce = 1024;
  int8_t bytes[kMostAtOnce];
  const int64_t at_once = span.stride == 1 ? kMostAtOnce : 1;
  for (int64_t done = 0; done < span.count; done += at_once) {
    const int64_t count = std::min(at_once, span.count - done);
    Unpack(tensor.type, tensor.data.data, span.first + done * span.stride, count, bytes);
    Convert<int8_t>(bytes, {0, count}, values + done);
  }
}

}  // namespace

double ReadNumber(TfLiteType type, const void* numbers, int64_t index) {
  if (type == kTfLiteFloat32) return ReadUnaligned<float>(numbers, index);
  if (type == kTfLiteFloat16) return ReadUnaligned<Float16>(numbers, index);
  if (type == kTfLiteBFloat16) return ReadUnaligned<BFloat16>(numbers, index);
  if (type == kTfLiteInt8) return ReadUnaligned<int8_t>(numbers, index);
  if (type == kTfLiteInt16) return ReadUnaligned<int16_t>(numbers, index);
  if (type == kTfLiteInt32) return ReadUnaligned<int32_t>(numbers, index);
  return ReadUnaligned<int64_t>(numbers, index);
}

void ReadAsInt16(const TfLiteTensor& tensor, Span span, int16_t* values) {
  if (IsPacked(tensor.type)) return ConvertPacked(tensor, span, values);
  if (tensor.type == kTfLiteInt8) return Convert<int8_t>(tensor.data.data, span, values);
  if (tensor.type == kTfLiteUInt8) return Convert<uint8_t>(tensor.data.data, span, values);
  Convert<int16_t>(tensor.data.data, span, values);
}

void ReadAsFloat(const TfLiteTensor& tensor, Span span, float* values) {
  if (IsKept(kTfLiteFloat16) && tensor.type == kTfLiteFloat16) {
    return Convert<Float16>(tensor.data.data, span, values);
  }
  Convert<float>(tensor.data.data, span, values);
}

IntegerRange RangeOf(TfLiteType type) {
  const int bits = type == kTfLiteInt16 ? 16 : 8 / ValuesPerByte(type);
  const int count = 1 << bits;
  const bool is_unsigned = type == kTfLiteUInt8 || type == kTfLiteUInt4;
  return is_unsigned ? IntegerRange{0, count - 1} : IntegerRange{-count / 2, count / 2 - 1};
}

}  // namespace tflite_builder::kernels
