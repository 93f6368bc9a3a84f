#include "kernels/support/packed.h"

#include <algorithm>

namespace tflite_builder::kernels {
namespace {

template <int kBits, bool kSigned>
int8_t ValueInByte(uint8_t byte, int position) {
  // Moving the value to the top of the byte lets the shift back down extend its sign.
  const uint8_t at_top = byte << (8 - kBits * (position + 1));
  return kSigned ? static_cast<int8_t>(at_top) >> (8 - kBits) : at_top >> (8 - kBits);
}

template <int kBits, bool kSigned>
void UnpackBits(const uint8_t* packed, int64_t first, int64_t count, int8_t* values) {
  constexpr int kPerByte = 8 / kBits;
  const int64_t end = first + count;
  const auto unpack_one = [&](int64_t index) {
    *values++ = ValueInByte<kBits, kSigned>(packed[index / kPerByte], index % kPerByte);
  };

  int64_t index = first;
  while (index < end && index % kPerByte != 0) unpack_one(index++);
  // The compiler can turn this loop over whole bytes into vector instructions.
  const uint8_t* bytes = packed + index / kPerByte;
  const int64_t whole_bytes = (end - index) / kPerByte;
  for (int64_t byte = 0; byte < whole_bytes; ++byte) {
    for (int position = 0; position < kPerByte; ++position) {
      values[byte * kPerByte + position] = ValueInByte<kBits, kSigned>(bytes[byte], position);
    }
  }
  values += whole_bytes * kPerByte;
  index += whole_bytes * kPerByte;
  while (index < end) unpack_one(index++);
}

}  // namespace

void Unpack(TfLiteType type, const void* packed, int64_t first, int64_t count, int8_t* values) {
  const auto* bytes = static_cast<const uint8_t*>(packed);
  if (type == kTfLiteInt2) return UnpackBits<2, true>(bytes, first, count, values);
  if (type == kTfLiteInt4) return UnpackBits<4, true>(bytes, first, count, values);
  UnpackBits<4, false>(bytes, first, count, values);
}

void Pack(TfLiteType type, const int8_t* values, int64_t count, void* packed) {
  const int per_byte = ValuesPerByte(type);
  const int bits = 8 / per_byte;
  const int mask = (1 << bits) - 1;
  auto* bytes = static_cast<uint8_t*>(packed);
  std::fill_n(bytes, (count + per_byte - 1) / per_byte, 0);
  for (int64_t index = 0; index < count; ++index) {
    bytes[index / per_byte] |= (values[index] & mask) << (index % per_byte * bits);
  }
}

}  // namespace tflite_builder::kernels
