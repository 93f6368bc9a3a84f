#include "runtime/kernel.h"

#include <algorithm>

#include "tensorflow/lite/kernels/kernel_util.h"

namespace tflite_builder {
namespace {

Kernel* KernelOf(const TfLiteNode* node) { return static_cast<Kernel*>(node->user_data); }

bool HasOnlyEmptyOutputs(Node node) {
  for (int position = 0; position < node.output_count(); ++position) {
    if (tflite::NumElements(&node.output(position)) > 0) return false;
  }
  return node.output_count() > 0;
}

void Destroy(TfLiteContext*, void* kernel) { delete static_cast<Kernel*>(kernel); }

TfLiteStatus PrepareKernel(TfLiteContext* context, TfLiteNode* c_node) {
  const Node node(context, c_node);
  Kernel* kernel = KernelOf(c_node);
  if (!kernel) return node.Fail("The model is damaged: this node's options lie outside its file.");
  if (kernel->CanSizeOutputsEarly(node)) return kernel->Prepare(node);
  for (int position = 0; position < node.output_count(); ++position) {
    tflite::SetTensorToDynamic(&node.output(position));
  }
  return kTfLiteOk;
}

TfLiteStatus RunKernel(TfLiteContext* context, TfLiteNode* c_node) {
  const Node node(context, c_node);
  Kernel* kernel = KernelOf(c_node);
  if (!kernel->CanSizeOutputsEarly(node)) TF_LITE_ENSURE_STATUS(kernel->Prepare(node));
  return HasOnlyEmptyOutputs(node) ? kTfLiteOk : kernel->Run(node);
}

}  // namespace

TfLiteStatus Node::Resize(TfLiteTensor& tensor, const Shape& shape) const {
  for (const int size : shape) {
    if (size < 0) return Fail("An output would have a dimension of size %d.", size);
  }
  TfLiteIntArray* dimensions = TfLiteIntArrayCreate(shape.size());
  std::copy(shape.begin(), shape.end(), dimensions->data);
  return context_->ResizeTensor(context_, &tensor, dimensions);
}

bool IsOurKernel(const TfLiteRegistration& registration) { return registration.invoke == RunKernel; }

TfLiteRegistration internal::MakeRegistration(void* (*init)(TfLiteContext*, const char*, std::size_t)) {
  return {init, Destroy, PrepareKernel, RunKernel};
}

}  // namespace tflite_builder
