// FAKE_QUANT with the narrow range, which has one level fewer than its bits could hold.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/support/tensors.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

class NarrowFakeQuant : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLiteFakeQuantParams>();
    REQUIRE(node, options.num_bits >= 2 && options.num_bits <= 16,
            "The number of bits must be from 2 to 16, not %d.", options.num_bits);
    REQUIRE(node, options.min < options.max, "The range's minimum must be below its maximum.");
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const auto& options = node.options<TfLiteFakeQuantParams>();
    const float steps = (1 << options.num_bits) - 2;
    const float step = (options.max - options.min) / steps;
    // The range is shifted so that zero is one of its levels.
    const float steps_below_zero = std::clamp(std::round(-options.min / step), 0.0f, steps);

    const float* input = ValuesOf<float>(node.input(0));
    float* output = ValuesOf<float>(node.output());
    const int64_t count = ElementCount(node.output());
    for (int64_t index = 0; index < count; ++index) {
      const float level = std::floor(input[index] / step + 0.5f);
      output[index] = std::clamp(level, -steps_below_zero, steps - steps_below_zero) * step;
    }
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterNarrowFakeQuant() { return RegistrationOf<NarrowFakeQuant>(); }

}  // namespace tflite_builder::kernels
