// The integer types whose values share a byte: int2, int4 and uint4. The first value of a byte is
// in its lowest bits, and a row does not start on a new byte.
#ifndef TFLITE_BUILDER_KERNELS_SUPPORT_PACKED_H_
#define TFLITE_BUILDER_KERNELS_SUPPORT_PACKED_H_

#include <cstdint>

#include "runtime/newer_schema.h"

namespace tflite_builder::kernels {

inline bool IsPacked(TfLiteType type) { return ValuesPerByte(type) > 1; }

// Gives each of `count` values a byte of its own, starting with value number `first`.
void Unpack(TfLiteType type, const void* packed, int64_t first, int64_t count, int8_t* values);

// Reads one value. It is slower than Unpack, and takes a twentieth of the code.
inline int8_t UnpackOne(TfLiteType type, const void* packed, int64_t index) {
  const int per_byte = ValuesPerByte(type);
  const int bits = 8 / per_byte;
  const uint8_t byte = static_cast<const uint8_t*>(packed)[index / per_byte];
  const int value = byte >> (index % per_byte * bits) & ((1 << bits) - 1);
  const int sign = type == kTfLiteUInt4 ? 0 : 1 << (bits - 1);
  return (value ^ sign) - sign;
}

// Packs `count` values from the start of `packed`. The spare bits of the last byte become zero.
void Pack(TfLiteType type, const int8_t* values, int64_t count, void* packed);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_SUPPORT_PACKED_H_
