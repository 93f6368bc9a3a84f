// TRANSPOSE_CONV, and the custom op of MediaPipe's that does the same.
#include <cstring>

#include "delegate/window.h"
#include "delegate/xnnpack_weights.h"

namespace tflite_builder::delegate {
namespace {

// The window is that of the convolution which would lead from the output back to the input.
class TransposedConvolution : public WeightedXnnpackOperation {
 public:
  TransposedConvolution(Value* input, const Weights& weights, const Window& window, Limits limits,
                        Value* output)
      : WeightedXnnpackOperation("Transposed convolution", input, weights, limits, output),
        window_(window) {}

  void Define(XnnpackGraph& graph) override {
    const auto& [down, across, padding_value] = window_;
    const Ids ids = DefineOperands(graph, /*rounded_axes=*/3);
    graph.Check(xnn_define_deconvolution_2d(
        graph.subgraph(), down.before, across.after, down.after, across.before,
        Unreached(down, kHeight), Unreached(across, kWidth), down.size, across.size, down.stride,
        across.stride, down.dilation, across.dilation,
        /*groups=*/1, weights_.values->width(), weights_.units(), limits->lowest, limits->highest,
        ids.input, ids.weights, ids.bias, ids.output, /*flags=*/0));
  }

 private:
  // Returns how many of the output's last pixels no window reaches.
  int Unreached(const Slide& slide, ImageAxis axis) const {
    return output->shape[axis] + slide.padding() -
           (inputs[kInput]->shape[axis] - 1) * slide.stride - slide.size;
  }

  const Window window_;
};

struct Options {
  int32_t padding;
  int32_t stride_width;
  int32_t stride_height;
};

bool LeadsBack(int32_t padding, int size, int stride, int output_side, int input_side) {
  const int starts = padding == kTfLitePaddingSame ? output_side : output_side - size + 1;
  return stride > 0 && starts > 0 && (starts - 1) / stride + 1 == input_side;
}

bool Add(ModelNode& node, Value* input, Value* bias, const Options& options,
         TfLiteFusedActivation activation) {
  Value* output = node.output();
  const auto weights = ReadWeights(node, *input, {node.input(1), bias, /*unit_axis=*/0});
  if (!weights || output->rank() != 4 || output->width() != weights->units() ||
      output->shape[kBatch] != input->shape[kBatch])
    return false;
  const int height = weights->values->shape[kHeight];
  const int width = weights->values->shape[kWidth];
  const std::optional<Limits> limits = LimitsOf(activation, *output);
  if (!limits ||
      !LeadsBack(options.padding, height, options.stride_height, output->shape[kHeight],
                 input->shape[kHeight]) ||
      !LeadsBack(options.padding, width, options.stride_width, output->shape[kWidth],
                 input->shape[kWidth])) {
    return false;
  }
  const Window window = {
      Slide(height, options.stride_height, 1, output->shape[kHeight], input->shape[kHeight]),
      Slide(width, options.stride_width, 1, output->shape[kWidth], input->shape[kWidth])};
  node.graph().Append<TransposedConvolution>(input, *weights, window, *limits, output);
  return true;
}

}  // namespace

bool TranslateTransposeConv(ModelNode& node) {
  const auto& options = node.options<TfLiteTransposeConvParams>();
  return Add(node, node.input(2), node.input(3),
             {options.padding, options.stride_width, options.stride_height}, options.activation);
}

bool TranslateConvolution2DTransposeBias(ModelNode& node) {
  Options options;
  // A program may have registered a kernel of its own under this name.
  if (!node.our_kernel() || node.c_node().custom_initial_data_size < int{sizeof(options)})
    return false;
  std::memcpy(&options, node.c_node().custom_initial_data, sizeof(options));
  return Add(node, node.input(0), node.input(2), options, kTfLiteActNone);
}

}  // namespace tflite_builder::delegate
