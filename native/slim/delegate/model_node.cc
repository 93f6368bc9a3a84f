#include "delegate/model_node.h"

#include <algorithm>
#include <cmath>

#include "delegate/reader.h"

namespace tflite_builder::delegate {

Value* ModelNode::input(int position) const {
  return position < input_count() ? reader_.ValueOf(node_.inputs->data[position]) : nullptr;
}

Value* ModelNode::output(int position) const {
  return reader_.ValueOf(node_.outputs->data[position]);
}

Value* ModelNode::constant_integers(int position) const {
  Value* value = input(position);
  if (!value || !value->is_constant()) return nullptr;
  return value->type == kTfLiteInt32 || value->type == kTfLiteInt64 ? value : nullptr;
}

const Kernel* ModelNode::our_kernel() const {
  return IsOurKernel(registration_) ? static_cast<const Kernel*>(node_.user_data) : nullptr;
}

bool ModelNode::CanComputeOn(const Value& value) const {
  if (value.rank() > XNN_MAX_TENSOR_DIMS) return false;
  if (value.is_float()) return Allows(kFloat32);
  const bool has_scale = value.scale > 0 && std::isnormal(value.scale);
  if (value.type == kTfLiteInt8) {
    return Allows(kInt8) && has_scale && value.zero_point == static_cast<int8_t>(value.zero_point);
  }
  return value.type == kTfLiteUInt8 && Allows(kUint8) && has_scale &&
         value.zero_point == static_cast<uint8_t>(value.zero_point);
}

Graph& ModelNode::graph() const { return reader_.graph(); }

bool ModelNode::uses_own_products() const { return reader_.settings().uses_own_products; }

std::optional<Limits> LimitsOf(TfLiteFusedActivation activation, const Value& output) {
  Limits limits;
  if (activation == kTfLiteActRelu) {
    limits.lowest = 0;
  } else if (activation == kTfLiteActRelu6) {
    limits = {0, 6};
  } else if (activation == kTfLiteActReluN1To1) {
    limits = {-1, 1};
  } else if (activation != kTfLiteActNone) {
    return std::nullopt;
  }
  if (output.is_float() || Quantize(limits.lowest, output) < Quantize(limits.highest, output))
    return limits;
  return std::nullopt;
}

int32_t Quantize(float real, const Value& value) {
  const float lowest = value.type == kTfLiteInt8 ? INT8_MIN : 0;
  return std::lrint(std::clamp(real / value.scale + value.zero_point, lowest, lowest + UINT8_MAX));
}

}  // namespace tflite_builder::delegate
