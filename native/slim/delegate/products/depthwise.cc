#include "vector/depthwise.h"

#include "delegate/products/products.h"
#include "delegate/products/weighted_step.h"

namespace tflite_builder::delegate {
namespace {

class Depthwise : public WeightedStep {
 public:
  Depthwise(Value* input, const Weights& weights, const Window& window,
            const vector::Depthwise& sizes, Limits limits, Value* output)
      : WeightedStep("Depthwise convolution", input, weights, limits, output),
        window_(window),
        sizes_(sizes) {}

  Window* window() override { return &window_; }

  bool Run(const vector::Workers& workers, char*) override {
    const Value& input = *inputs[kInput];
    vector::Depthwise depthwise = sizes_;
    depthwise.input = input.bytes;
    depthwise.input_zero_point = input.zero_point;
    depthwise.input_height = input.shape[kHeight];
    depthwise.input_width = input.shape[kWidth];
    depthwise.weights = weights_.values->bytes;
    depthwise.padding_top = window_.down.before;
    depthwise.padding_left = window_.across.before;
    depthwise.output = Output();

    const int64_t cycles_each = weights_.values->count() * depthwise.output_width / 8;
    workers.Share(int64_t{input.shape[kBatch]} * depthwise.output_height, cycles_each,
                  [&](vector::Range lines, char*) {
                    FOR_THIS_WIDE_X86(vector::ConvolveDepthwise)(depthwise, lines);
                  });
    return true;
  }

 private:
  Window window_;
  const vector::Depthwise sizes_;
};

}  // namespace

bool AddOwnDepthwise(const ModelNode& node, const Weights& weights, const Window& window,
                     Limits limits) {
  const auto& [down, across, padding_value] = window;
  const bool is_square = down.size == across.size && down.stride == across.stride;
  const bool is_plain =
      down.dilation == 1 && across.dilation == 1 && node.input(0)->width() == weights.units();
  vector::Depthwise sizes;
  sizes.channels = weights.units();
  sizes.window = down.size;
  sizes.stride = down.stride;
  sizes.output_height = node.output()->shape[kHeight];
  sizes.output_width = node.output()->shape[kWidth];
  if (!node.uses_own_products() || weights.arithmetic == kUint8 || !is_square || !is_plain ||
      !sizes.has_loops())
    return false;
  node.graph().Append<Depthwise>(node.input(0), weights, window, sizes, limits, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
