// A trimmed kernel is compiled for some tensor types only. This header has what makes its code for
// the other types unreachable, and the guard that keeps those types from it.
#ifndef TFLITE_BUILDER_RUNTIME_TYPES_H_
#define TFLITE_BUILDER_RUNTIME_TYPES_H_

#include <cstdint>
#include <initializer_list>

#include "tensorflow/lite/core/c/common.h"

namespace tflite_builder {

// Each bit stands for the TfLiteType of that number.
using TypeSet = uint64_t;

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

// Wraps `kernel` so that it refuses a node with any type but those `kept`, before its own code runs.
template <TfLiteRegistration* (*kernel)(), TfLiteType... kept>
const TfLiteRegistration* OnlyFor() {
  static const TfLiteRegistration guarded = [] {
    TfLiteRegistration registration = *kernel();
    registration.prepare = [](TfLiteContext* context, TfLiteNode* node) {
      const TfLiteType cut = FindType(~Types(kept...), *context, *node);
      if (cut == kTfLiteNoType) return kernel()->prepare(context, node);
      TF_LITE_KERNEL_LOG(context, "This selective runtime has this op, but not for type %s. Build it "
                         "with this model, or with runtime.extra_types.", TfLiteTypeGetName(cut));
      return kTfLiteError;
    };
    return registration;
  }();
  return &guarded;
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
