// Turns a tensor's type into a C++ type, and is how our kernels are trimmed.
//
//   return ForType<float, Float16, int32_t>(node, input.type, [&](auto zero) {
//     using Value = decltype(zero);
//     ...
//   });
//
// The body is compiled only for the listed types that the recipe needs. It may return a
// TfLiteStatus, or nothing. Choose only by the type of an input or output, since no others are kept.
#ifndef TFLITE_BUILDER_KERNELS_SUPPORT_FOR_TYPE_H_
#define TFLITE_BUILDER_KERNELS_SUPPORT_FOR_TYPE_H_

#include <complex>
#include <cstdint>
#include <type_traits>

#include "kernels/support/small_floats.h"
#include "runtime/kernel.h"
#include "runtime/types.h"

namespace tflite_builder::kernels {

template <typename Value> inline constexpr TfLiteType kTypeOf = Value::kType;
template <> inline constexpr TfLiteType kTypeOf<bool> = kTfLiteBool;
template <> inline constexpr TfLiteType kTypeOf<int8_t> = kTfLiteInt8;
template <> inline constexpr TfLiteType kTypeOf<int16_t> = kTfLiteInt16;
template <> inline constexpr TfLiteType kTypeOf<int32_t> = kTfLiteInt32;
template <> inline constexpr TfLiteType kTypeOf<int64_t> = kTfLiteInt64;
template <> inline constexpr TfLiteType kTypeOf<uint8_t> = kTfLiteUInt8;
template <> inline constexpr TfLiteType kTypeOf<uint16_t> = kTfLiteUInt16;
template <> inline constexpr TfLiteType kTypeOf<uint32_t> = kTfLiteUInt32;
template <> inline constexpr TfLiteType kTypeOf<uint64_t> = kTfLiteUInt64;
template <> inline constexpr TfLiteType kTypeOf<Float16> = kTfLiteFloat16;
template <> inline constexpr TfLiteType kTypeOf<BFloat16> = kTfLiteBFloat16;
template <> inline constexpr TfLiteType kTypeOf<float> = kTfLiteFloat32;
template <> inline constexpr TfLiteType kTypeOf<double> = kTfLiteFloat64;
template <> inline constexpr TfLiteType kTypeOf<std::complex<float>> = kTfLiteComplex64;
template <> inline constexpr TfLiteType kTypeOf<std::complex<double>> = kTfLiteComplex128;

// Files keep different types, so each needs a copy of its own of what follows.
namespace {

constexpr bool IsKept(TfLiteType type) { return Types(TFLITE_BUILDER_KEPT_TYPES) & Types(type); }

template <typename First, typename... Others, typename Body>
TfLiteStatus ForType(Node node, TfLiteType type, const Body& body) {
  if constexpr (IsKept(kTypeOf<First>)) {
    if (type == kTypeOf<First>) {
      if constexpr (std::is_void_v<decltype(body(First{}))>) {
        body(First{});
        return kTfLiteOk;
      } else {
        return body(First{});
      }
    }
  }
  if constexpr (sizeof...(Others) > 0) {
    return ForType<Others...>(node, type, body);
  } else {
    return node.Fail("This kernel was compiled without the type %s.", TfLiteTypeGetName(type));
  }
}

}  // namespace
}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_SUPPORT_FOR_TYPE_H_
