// The tree's XNNPACK delegate is built only for a recipe that patches it. Our own patches make it
// ask these functions.
#ifndef TFLITE_BUILDER_RUNTIME_TREE_DELEGATE_H_
#define TFLITE_BUILDER_RUNTIME_TREE_DELEGATE_H_

#include <string_view>

#include "runtime/kernel.h"
#include "runtime/types.h"
#include "tensorflow/lite/core/subgraph.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "xnnpack.h"

namespace tflite_builder {

// XNNPACK rejects a whole graph for one tensor that is empty or has too many axes.
inline bool HasShapesForXnnpack(const TfLiteContext& context, const TfLiteNode& node) {
  for (const TfLiteIntArray* tensors : {node.inputs, node.outputs}) {
    for (int i = 0; i < tensors->size; ++i) {
      if (tensors->data[i] == kTfLiteOptionalTensor) continue;
      const TfLiteIntArray& shape = *context.tensors[tensors->data[i]].dims;
      if (shape.size > XNN_MAX_TENSOR_DIMS) return false;
      for (int axis = 0; axis < shape.size; ++axis) {
        if (shape.data[axis] == 0) return false;
      }
    }
  }
  return true;
}

// The delegate is as old as the tree, so it would misread a node that needs a kernel of ours. Of
// MediaPipe's ops it reads one correctly: it numbers the places of a pooling's window otherwise.
inline bool MayDelegate(const TfLiteRegistration& kernel, const TfLiteContext& context,
                        const TfLiteNode& node) {
  const bool is_convolution = kernel.builtin_code == tflite::BuiltinOperator_CUSTOM &&
                              kernel.custom_name == std::string_view("Convolution2DTransposeBias");
  return (is_convolution || !IsOurKernel(kernel)) && HasShapesForXnnpack(context, node);
}

// Tells whether the delegate may compute a node's constant result once, and then skip the node.
inline bool MayUnpack(const TfLiteRegistration& kernel, const TfLiteContext& context,
                      const TfLiteNode& node) {
  for (const int output : static_cast<tflite::Subgraph*>(context.impl_)->outputs()) {
    if (node.outputs->size > 0 && node.outputs->data[0] == output) return false;
  }
  return !IsOurKernel(kernel);
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_TREE_DELEGATE_H_
