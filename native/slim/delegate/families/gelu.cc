#include "delegate/model_node.h"
#include "delegate/steps/curve.h"

namespace tflite_builder::delegate {

bool TranslateGelu(ModelNode& node) {
  if (!node.input(0)->is_float()) return false;
  const bool is_approximate = node.options<TfLiteGeluParams>().approximate;
  const auto curve = is_approximate ? vector::Activation::kTanhGelu : vector::Activation::kGelu;
  node.graph().Append<Curve>(curve, node.input(0), node.output());
  return true;
}

}  // namespace tflite_builder::delegate
