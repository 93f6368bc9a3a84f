// A trimmed kernel is compiled for some tensor types only. This header has sets of types, and what
// makes a kernel's code for the other types unreachable. forms.h keeps those types from the kernel.
#ifndef TFLITE_BUILDER_RUNTIME_TYPES_H_
#define TFLITE_BUILDER_RUNTIME_TYPES_H_

#include <cstdint>
#include <initializer_list>

#include "runtime/newer_schema.h"
#include "tensorflow/lite/core/c/common.h"

namespace tflite_builder {

// Each bit stands for the TfLiteType of that number.
using TypeSet = uint32_t;

template <typename... Type>
constexpr TypeSet Types(Type... types) {
  return (TypeSet{0} | ... | (TypeSet{1} << types));
}

// Returns the first type among a node's inputs and outputs that is in `types`, or kTfLiteNoType.
inline TfLiteType FindType(TypeSet types, const TfLiteContext& context, const TfLiteNode& node) {
  for (const TfLiteIntArray* tensors : {node.inputs, node.outputs}) {
    for (int i = 0; i < tensors->size; ++i) {
      if (tensors->data[i] == kTfLiteOptionalTensor) continue;
      const TfLiteType type = context.tensors[tensors->data[i]].type;
      if (types & Types(type)) return type;
    }
  }
  return kTfLiteNoType;
}

// No tensor's type equals this. rules/edit.py puts it in a kernel's comparisons in place of each
// type that is cut, so that the compiler drops the branch.
struct CutType {};
constexpr bool operator==(TfLiteType, CutType) { return false; }
constexpr bool operator!=(TfLiteType, CutType) { return true; }

}  // namespace tflite_builder

// The name is short because each of a kernel's checks puts its own source text into the library.
inline constexpr tflite_builder::CutType kCut;

#endif  // TFLITE_BUILDER_RUNTIME_TYPES_H_
