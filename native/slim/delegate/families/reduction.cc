#include "delegate/families/reduction.h"

#include "delegate/model_node.h"

namespace tflite_builder::delegate {

Reduction::Reduction(bool averages, Value* input, unsigned axes, Value* output)
    : XnnpackOperation(averages ? "Mean" : "Sum", {input}, output),
      averages_(averages),
      axes_(axes) {
  if (output->is_float()) kind = averages ? Kind::kMean : Kind::kSum;
  depth = input->count() / output->count();
}

void Reduction::Define(XnnpackGraph& graph) {
  std::size_t axes[XNN_MAX_TENSOR_DIMS];
  std::size_t count = 0;
  for (int axis = 0; axis < inputs[0]->rank(); ++axis) {
    if (Reduces(axis)) axes[count++] = axis;
  }
  const uint32_t flags = output->rank() == inputs[0]->rank() ? XNN_FLAG_KEEP_DIMS : 0;
  graph.Check(xnn_define_static_reduce(graph.subgraph(),
                                       averages_ ? xnn_reduce_mean : xnn_reduce_sum, count, axes,
                                       graph.IdOf(inputs[0]), graph.IdOf(output), flags));
}

bool TranslateReduction(ModelNode& node) {
  Value* input = node.input(0);
  Value* listed = node.constant_integers(1);
  if (!listed || !node.CanComputeOn(*input) || !node.CanComputeOn(*node.output())) return false;
  unsigned axes = 0;
  for (int position = 0; position < listed->count(); ++position) {
    const int64_t axis = listed->IntegerAt(position);
    if (axis < -input->rank() || axis >= input->rank()) return false;
    axes |= 1 << (axis < 0 ? axis + input->rank() : axis);
  }
  if (axes == 0) return false;
  node.graph().Append<Reduction>(node.op() == kTfLiteBuiltinMean, input, axes, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
