#include "delegate/steps/softmax.h"

#include "delegate/model_node.h"

namespace tflite_builder::delegate {

bool TranslateSoftmax(ModelNode& node) {
  if (!node.input(0)->is_float()) return false;
  node.graph().Append<Softmax>(node.input(0), node.options<TfLiteSoftmaxParams>().beta,
                               node.output());
  return true;
}

}  // namespace tflite_builder::delegate
