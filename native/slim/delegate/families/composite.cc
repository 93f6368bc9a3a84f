// STABLEHLO_COMPOSITE. Its decomposition becomes part of the calling graph, so the rewrites see
// through it, and the call costs nothing.
#include "delegate/model_node.h"
#include "delegate/reader.h"
#include "delegate/steps/move.h"
#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/core/subgraph.h"

namespace tflite_builder::delegate {
namespace {

// A decomposition that calls another twice, and so on down, would double the graph at each level.
constexpr std::size_t kMostValues = 1 << 20;

// The decomposition was prepared for its last caller, whose shapes may differ from this one's.
bool PassArguments(const ModelNode& node, Reader& reader) {
  for (int position = 0; position < node.input_count(); ++position) {
    const int index = reader.subgraph().inputs()[position];
    const Value* parameter = reader.ValueOf(index);
    if (!parameter) continue;
    Value* argument = node.input(position);
    const bool is_scaled_by_channel = argument->scale == 0 && argument->quantization;
    if (argument->shape != parameter->shape || !argument->HasEncodingOf(*parameter) ||
        is_scaled_by_channel)
      return false;
    reader.Pass(index, argument);
  }
  return true;
}

// A tensor that nothing writes, such as a variable, has values only in the decomposition's arena.
bool HasValues(Reader& reader, int index) {
  const Value* value = reader.ValueOf(index);
  const std::vector<int>& inputs = reader.subgraph().inputs();
  return !value || value->producer || value->is_constant() ||
         std::count(inputs.begin(), inputs.end(), index) > 0;
}

bool ReadNodes(Reader& reader) {
  const auto& nodes = reader.subgraph().nodes_and_registration();
  // A delegate that came to the decomposition first has added its own nodes at the end.
  for (std::size_t number = 0; number < nodes.size() && !nodes[number].first.delegate; ++number) {
    for (const int input : tflite::TfLiteIntArrayView(nodes[number].first.inputs)) {
      if (!HasValues(reader, input)) return false;
    }
    if (!reader.Read(number)) return false;
  }
  return true;
}

}  // namespace

bool TranslateComposite(ModelNode& node) {
  if (!node.our_kernel() || node.graph().values().size() > kMostValues) return false;
  Reader& caller = node.reader();
  const int decomposition = node.our_kernel()->decomposition();
  Reader reader(*caller.subgraph().GetSubgraphs()->at(decomposition), node.graph(),
                caller.settings());
  if (!PassArguments(node, reader) || !ReadNodes(reader)) return false;

  for (int position = 0; position < node.output_count(); ++position) {
    const int index = reader.subgraph().outputs()[position];
    Value* result = reader.ValueOf(index);
    Value* output = node.output(position);
    if (!HasValues(reader, index) || result->shape != output->shape || SizeOf(output->type) == 0)
      return false;
    node.graph().Append<Move>(result, Layout::Of(result->shape), output);
  }
  caller.inlined_subgraphs.push_back(decomposition);
  for (const int inner : reader.inlined_subgraphs) caller.inlined_subgraphs.push_back(inner);
  return true;
}

}  // namespace tflite_builder::delegate
