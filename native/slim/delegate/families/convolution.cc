// Convolutions of images: dense, grouped or depthwise.
#include "delegate/products/products.h"
#include "delegate/xnnpack_weights.h"

namespace tflite_builder::delegate {
namespace {

class Convolution : public WeightedXnnpackOperation {
 public:
  Convolution(const char* name, Value* input, const Weights& weights, const Window& window,
              Limits limits, Value* output)
      : WeightedXnnpackOperation(name, input, weights, limits, output), window_(window) {}

  Window* window() override { return &window_; }

  void Define(XnnpackGraph& graph) override {
    const auto& [down, across, padding_value] = window_;
    const Ids ids = DefineOperands(graph, /*rounded_axes=*/3);
    const int group_inputs = weights_.values->width();
    const int groups = inputs[kInput]->width() / group_inputs;
    graph.Check(xnn_define_convolution_2d(
        graph.subgraph(), down.before, across.after, down.after, across.before, down.size,
        across.size, down.stride, across.stride, down.dilation, across.dilation, groups,
        group_inputs, weights_.units() / groups, limits->lowest, limits->highest, ids.input,
        ids.weights, ids.bias, ids.output, /*flags=*/0));
  }

 protected:
  Window window_;
};

class DepthwiseConvolution : public Convolution {
 public:
  using Convolution::Convolution;

  void Define(XnnpackGraph& graph) override {
    const auto& [down, across, padding_value] = window_;
    const Ids ids = DefineOperands(graph, /*rounded_axes=*/3);
    const int channels = inputs[kInput]->width();
    graph.Check(xnn_define_depthwise_convolution_2d(
        graph.subgraph(), down.before, across.after, down.after, across.before, down.size,
        across.size, down.stride, across.stride, down.dilation, across.dilation,
        weights_.units() / channels, channels, limits->lowest, limits->highest, ids.input,
        ids.weights, ids.bias, ids.output, /*flags=*/0));
  }
};

// Returns nothing for a window so wide that a padded image would waste memory.
template <typename Options>
std::optional<Window> WindowOf(const ModelNode& node, const Options& options) {
  const Shape& input = node.input(0)->shape;
  const Shape& weights = node.input(1)->shape;
  const Shape& output = node.output()->shape;
  const int64_t height = int64_t{weights[kHeight] - 1} * options.dilation_height_factor + 1;
  const int64_t width = int64_t{weights[kWidth] - 1} * options.dilation_width_factor + 1;
  if (options.dilation_height_factor < 1 || options.dilation_width_factor < 1 ||
      height > kLargestWindow / width)
    return std::nullopt;
  return Window{Slide(weights[kHeight], options.stride_height, options.dilation_height_factor,
                      input[kHeight], output[kHeight]),
                Slide(weights[kWidth], options.stride_width, options.dilation_width_factor,
                      input[kWidth], output[kWidth])};
}

// A depthwise layer has few weights, so floats take little room, and are faster than rounding.
Value* Dequantized(Graph& graph, const Weights& stored) {
  Value* floats = graph.NewValue(kTfLiteFloat32, stored.values->shape);
  floats->make = [stored](char* bytes) {
    for (int64_t position = 0, count = stored.values->count(); position < count; ++position) {
      const int8_t number = stored.values->constants<int8_t>()[position];
      reinterpret_cast<float*>(bytes)[position] =
          number * stored.ScaleOf(position % stored.units());
    }
  };
  return floats;
}

}  // namespace

bool TranslateConvolution(ModelNode& node) {
  const auto& options = node.options<TfLiteConvParams>();
  const auto weights =
      ReadWeights(node, *node.input(0), {node.input(1), node.input(2), /*unit_axis=*/0});
  if (!weights || weights->units() % (node.input(0)->width() / weights->values->width()) != 0)
    return false;
  const std::optional<Window> window = WindowOf(node, options);
  const std::optional<Limits> limits = LimitsOf(options.activation, *node.output());
  if (!window || !limits) return false;

  if (kHasOwnProducts && AddOwnConvolution(node, *weights, *window, *limits)) return true;
  node.graph().Append<Convolution>("Convolution", node.input(0), *weights, *window, *limits,
                                   node.output());
  return true;
}

bool TranslateDepthwiseConvolution(ModelNode& node) {
  const auto& options = node.options<TfLiteDepthwiseConvParams>();
  Weights stored = {node.input(1), node.input(2), /*unit_axis=*/kChannels};
  const bool is_hybrid =
      node.input(0)->is_float() && stored.values->type == kTfLiteInt8 && stored.values->stored;
  if (is_hybrid && HasScaleForEachUnit(stored)) stored.values = Dequantized(node.graph(), stored);
  const auto weights = ReadWeights(node, *node.input(0), stored);
  if (!weights || weights->units() % node.input(0)->width() != 0) return false;
  const std::optional<Window> window = WindowOf(node, options);
  const std::optional<Limits> limits = LimitsOf(options.activation, *node.output());
  if (!window || !limits) return false;

  if (kHasOwnProducts && AddOwnDepthwise(node, *weights, *window, *limits)) return true;
  node.graph().Append<DepthwiseConvolution>("Depthwise convolution", node.input(0), *weights,
                                            *window, *limits, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
