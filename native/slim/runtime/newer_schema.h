// The ops and tensor types that the model format has gained since TensorFlow Lite 2.14.
// The patches named newer_*.patch teach the interpreter about them through this header.
#ifndef TFLITE_BUILDER_RUNTIME_NEWER_SCHEMA_H_
#define TFLITE_BUILDER_RUNTIME_NEWER_SCHEMA_H_

#include <cstddef>

#include "tensorflow/lite/core/c/c_api_types.h"

// These have the names and numbers of later releases, so they fail to compile once the tree has them.
inline constexpr TfLiteType kTfLiteBFloat16 = static_cast<TfLiteType>(19);
inline constexpr TfLiteType kTfLiteInt2 = static_cast<TfLiteType>(20);
inline constexpr TfLiteType kTfLiteUInt4 = static_cast<TfLiteType>(21);
inline constexpr TfLiteType kTfLiteFloat8E4M3FN = static_cast<TfLiteType>(22);
inline constexpr TfLiteType kTfLiteFloat8E5M2 = static_cast<TfLiteType>(23);

namespace tflite_builder {

constexpr bool IsNewerType(TfLiteType type) {
  return kTfLiteBFloat16 <= type && type <= kTfLiteFloat8E5M2;
}

// Converts a type's number in a model's file. Returns kTfLiteNoType unless it is a newer one.
constexpr TfLiteType NewerTypeFromSchema(int number) {
  // A file counts types from 0, and the C API keeps that number for kTfLiteNoType.
  const int counted_from_one = number + 1;
  const bool is_newer = kTfLiteBFloat16 <= counted_from_one && counted_from_one <= kTfLiteFloat8E5M2;
  return is_newer ? static_cast<TfLiteType>(counted_from_one) : kTfLiteNoType;
}

// Returns how many values of this type share a byte.
constexpr int ValuesPerByte(TfLiteType type) {
  if (type == kTfLiteInt2) return 4;
  return type == kTfLiteInt4 || type == kTfLiteUInt4 ? 2 : 1;
}

// A value that is packed with others counts as one byte here, as it does for the tree's int4.
constexpr std::size_t NewerTypeSize(TfLiteType type) { return type == kTfLiteBFloat16 ? 2 : 1; }

const char* NewerTypeName(TfLiteType type);

// Returns the name of any built-in op of today's format, or "UNKNOWN".
const char* BuiltinOpName(int code);

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_NEWER_SCHEMA_H_
