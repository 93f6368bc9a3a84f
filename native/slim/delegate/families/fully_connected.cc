#include "delegate/products/products.h"
#include "delegate/xnnpack_weights.h"

namespace tflite_builder::delegate {
namespace {

class FullyConnected : public WeightedXnnpackOperation {
 public:
  using WeightedXnnpackOperation::WeightedXnnpackOperation;

  void Define(XnnpackGraph& graph) override {
    const Ids ids = DefineOperands(graph, /*rounded_axes=*/1);
    const uint32_t flags =
        output->rank() == inputs[kInput]->rank() && inputs[kInput]->width() == depth
            ? 0
            : XNN_FLAG_TENSORFLOW_RESHAPE_2D;
    graph.Check(xnn_define_fully_connected(graph.subgraph(), limits->lowest, limits->highest,
                                           ids.input, ids.weights, ids.bias, ids.output, flags));
  }
};

}  // namespace

bool TranslateFullyConnected(ModelNode& node) {
  const auto& options = node.options<TfLiteFullyConnectedParams>();
  Value* input = node.input(0);
  if (options.weights_format != kTfLiteFullyConnectedWeightsFormatDefault || input->rank() == 0)
    return false;
  const std::optional<Weights> weights =
      ReadWeights(node, *input, {node.input(1), node.input(2), /*unit_axis=*/0});
  // XNNPACK finds the range of the input along its last axis, so that must be a whole row.
  if (!weights || (weights->rounds_input() && input->width() != weights->depth())) return false;
  const std::optional<Limits> limits = LimitsOf(options.activation, *node.output());
  if (!limits) return false;

  if (kHasOwnProducts && AddOwnDense(node, *weights, *limits)) return true;
  node.graph().Append<FullyConnected>("Fully connected", input, *weights, *limits, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
