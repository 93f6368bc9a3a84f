#include "delegate/reader.h"

#include <cstring>

#include "delegate/model_node.h"
#include "tensorflow/lite/allocation.h"
#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/core/subgraph.h"

namespace tflite_builder::delegate {
namespace {

using tflite::TfLiteIntArrayView;

constexpr int kNoNode = -1;

const Translation* FindTranslation(const TfLiteRegistration& registration) {
  for (const Translation* row = kTranslations; row->translate; ++row) {
    if (row->op != registration.builtin_code) continue;
    if (!row->custom_name || std::strcmp(row->custom_name, registration.custom_name) == 0)
      return row;
  }
  return nullptr;
}

// Runs a node's own kernel on memory of ours.
void RunKernel(tflite::Subgraph& subgraph, int node_index, const void* input, void* output) {
  auto [node, registration] = *subgraph.node_and_registration(node_index);
  TfLiteContext* context = subgraph.context();
  // The tree's kernels unpack a constant only once, and the node's own may yet have to.
  const bool needs_new_kernel = !IsOurKernel(registration);
  if (needs_new_kernel) node.user_data = registration.init(context, nullptr, 0);

  void*& input_place = subgraph.tensor(node.inputs->data[0])->data.data;
  void*& output_place = subgraph.tensor(node.outputs->data[0])->data.data;
  void* earlier_input = std::exchange(input_place, const_cast<void*>(input));
  void* earlier_output = std::exchange(output_place, output);
  registration.invoke(context, &node);
  input_place = earlier_input;
  output_place = earlier_output;
  if (needs_new_kernel) registration.free(context, node.user_data);
}

}  // namespace

Reader::Reader(tflite::Subgraph& subgraph, Graph& graph, const Settings& settings)
    : subgraph_(subgraph),
      graph_(graph),
      settings_(settings),
      values_(subgraph.tensors_size()),
      unpacking_nodes_(subgraph.tensors_size(), kNoNode) {
  for (std::size_t index = 0; index < subgraph.nodes_size(); ++index) {
    const auto& [node, registration] = subgraph.nodes_and_registration()[index];
    const int op = registration.builtin_code;
    if (op != kTfLiteBuiltinDequantize && op != kTfLiteBuiltinDensify) continue;
    const int input = node.inputs->data[0];
    const int output = node.outputs->data[0];
    const bool is_constant = subgraph.tensor(input)->allocation_type == kTfLiteMmapRo ||
                             unpacking_nodes_[input] != kNoNode;
    const bool is_first_writer = unpacking_nodes_[output] == kNoNode;
    if (is_constant && is_first_writer && SizeOf(subgraph.tensor(output)->type) > 0) {
      unpacking_nodes_[output] = index;
    }
  }
}

bool Reader::Unpacks(int node_index) const {
  const TfLiteIntArray& outputs = *subgraph_.node_and_registration(node_index)->first.outputs;
  return outputs.size == 1 && outputs.data[0] >= 0 &&
         unpacking_nodes_[outputs.data[0]] == node_index;
}

bool Reader::Read(int node_index) {
  if (Unpacks(node_index)) return true;
  const auto& [node, registration] = *subgraph_.node_and_registration(node_index);
  if (node.delegate || node.outputs->size == 0) return false;

  // Kernels such as that of SHAPE compute their outputs while they are prepared.
  bool is_done = true;
  for (const int index : TfLiteIntArrayView(node.outputs)) {
    if (index < 0) return false;
    is_done &= subgraph_.tensor(index)->allocation_type == kTfLitePersistentRo;
  }
  if (is_done) return true;

  const Translation* translation = FindTranslation(registration);
  if (!translation || !HasUsableOperands(node)) return false;
  ModelNode model_node(*this, node, registration,
                       translation->arithmetic & ~settings_.refused_arithmetic);
  return translation->translate(model_node);
}

bool Reader::HasUsableOperands(const TfLiteNode& node) {
  for (const int index : TfLiteIntArrayView(node.inputs)) {
    const Value* input = ValueOf(index);
    if (!input) continue;
    const bool may_list_no_axes = input->type == kTfLiteInt32 && index != node.inputs->data[0];
    if (subgraph_.tensor(index)->sparsity || (input->count() == 0 && !may_list_no_axes))
      return false;
  }
  for (const int index : TfLiteIntArrayView(node.outputs)) {
    // Only a damaged model writes a tensor that has values already, or that has been read.
    const Value* output = ValueOf(index);
    if (output->count() == 0 || output->is_constant() || output->producer || output->readers > 0)
      return false;
    for (const int input : TfLiteIntArrayView(node.inputs)) {
      if (input == index) return false;
    }
  }
  return true;
}

Value* Reader::ValueOf(int tensor_index) {
  if (static_cast<std::size_t>(tensor_index) >= values_.size()) return nullptr;
  if (!values_[tensor_index]) values_[tensor_index] = NewValueOf(tensor_index);
  return values_[tensor_index];
}

Value* Reader::NewValueOf(int tensor_index) {
  const TfLiteTensor& tensor = *subgraph_.tensor(tensor_index);
  const TfLiteIntArrayView sizes(tensor.dims);
  Value* value = graph_.NewValue(tensor.type, Shape(sizes.begin(), sizes.end()));
  value->scale = tensor.params.scale;
  value->zero_point = tensor.params.zero_point;
  if (tensor.quantization.type == kTfLiteAffineQuantization) {
    value->quantization = static_cast<const TfLiteAffineQuantization*>(tensor.quantization.params);
  }

  if (tensor.allocation_type == kTfLiteMmapRo) {
    const auto* file = static_cast<const tflite::Allocation*>(tensor.allocation);
    value->stored = tensor.data.data;
    value->lies_in_mapped_file =
        file && file->type() == tflite::Allocation::Type::kMMap && !tensor.sparsity;
  } else if (tensor.allocation_type == kTfLitePersistentRo && SizeOf(tensor.type) > 0) {
    // The kernel frees these values if another caller resizes its subgraph.
    value->make = [value, computed = tensor.data.data](char* copy) {
      std::memcpy(copy, computed, value->size());
    };
  } else if (const int node_index = unpacking_nodes_[tensor_index]; node_index != kNoNode) {
    value->made_from = ValueOf(subgraph_.node_and_registration(node_index)->first.inputs->data[0]);
    value->make = [value, node_index, &subgraph = subgraph_](char* unpacked) {
      RunKernel(subgraph, node_index, value->made_from->constants<void>(), unpacked);
    };
  }
  return value;
}

}  // namespace tflite_builder::delegate
