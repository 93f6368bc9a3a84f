// The maximum or the average within each window of an image.
#include "delegate/model_node.h"
#include "delegate/window.h"
#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {
namespace {

class Pooling : public XnnpackOperation {
 public:
  Pooling(const char* name, Value* input, const Window& window, Limits limits, Value* output)
      : XnnpackOperation(name, {input}, output), window_(window) {
    this->limits = limits;
    depth = window.down.size * window.across.size;
  }

 protected:
  Window window_;
};

class MaxPooling : public Pooling {
 public:
  using Pooling::Pooling;

  Window* window() override { return &window_; }

  void Define(XnnpackGraph& graph) override {
    const auto& [down, across, padding_value] = window_;
    graph.Check(xnn_define_max_pooling_2d(
        graph.subgraph(), down.before, across.after, down.after, across.before, down.size,
        across.size, down.stride, across.stride, down.dilation, across.dilation, limits->lowest,
        limits->highest, graph.IdOf(inputs[0]), graph.IdOf(output), /*flags=*/0));
  }
};

class AveragePooling : public Pooling {
 public:
  using Pooling::Pooling;

  void Define(XnnpackGraph& graph) override {
    const auto& [down, across, padding_value] = window_;
    graph.Check(xnn_define_average_pooling_2d(
        graph.subgraph(), down.before, across.after, down.after, across.before, down.size,
        across.size, down.stride, across.stride, limits->lowest, limits->highest,
        graph.IdOf(inputs[0]), graph.IdOf(output), /*flags=*/0));
  }
};

template <typename Made>
bool Add(ModelNode& node, const char* name) {
  const auto& options = node.options<TfLitePoolParams>();
  Value* input = node.input(0);
  Value* output = node.output();
  if (!node.CanComputeOn(*input) || !input->HasEncodingOf(*output)) return false;
  // XNNPACK takes no window of one pixel, and none that skips pixels.
  const bool skips_pixels =
      options.stride_height > options.filter_height || options.stride_width > options.filter_width;
  const int64_t area = int64_t{options.filter_height} * options.filter_width;
  const std::optional<Limits> limits = LimitsOf(options.activation, *output);
  if (!limits || skips_pixels || area == 1 || area > kLargestWindow) return false;

  const Window window = {Slide(options.filter_height, options.stride_height, 1,
                               input->shape[kHeight], output->shape[kHeight]),
                         Slide(options.filter_width, options.stride_width, 1, input->shape[kWidth],
                               output->shape[kWidth]),
                         -__builtin_inff()};
  node.graph().Append<Made>(name, input, window, *limits, output);
  return true;
}

}  // namespace

bool TranslateMaxPool(ModelNode& node) { return Add<MaxPooling>(node, "Max pooling"); }

bool TranslateAveragePool(ModelNode& node) { return Add<AveragePooling>(node, "Average pooling"); }

}  // namespace tflite_builder::delegate
