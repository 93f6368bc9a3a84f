#include "kernels/weights/four_bit_inputs.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "flatbuffers/flexbuffers.h"
#include "kernels/weights/numbers.h"

namespace tflite_builder::kernels {
namespace {

constexpr std::string_view kPlainSpec = "int2_fp32_int4_e8m0_drq";
constexpr std::string_view kCentredSpec = "cint2_fp32_int4_e8m0_drq";

constexpr int kBlockWidth = 32;
constexpr float kLowestStep = -8;
constexpr float kHighestStep = 7;

// The scale is stored as a bare 8-bit exponent, which cannot go below this.
constexpr float kSmallestScale = 0x1p-127f;

// Rounds a block to whole steps, and returns their scale.
float RoundBlock(const float* reals, float dilation, int16_t* steps) {
  float peak = 0;
  for (int index = 0; index < kBlockWidth; ++index) peak = std::max(peak, std::abs(reals[index]));
  int exponent = 0;
  const float least_scale = std::max(peak / (kHighestStep + dilation), kSmallestScale);
  const bool is_power_of_two = std::frexp(least_scale, &exponent) == 0.5f;
  const float scale = is_power_of_two ? least_scale : std::ldexp(1.0f, exponent);
  for (int index = 0; index < kBlockWidth; ++index) {
    steps[index] = Saturate(std::nearbyint(reals[index] / scale), kLowestStep, kHighestStep);
  }
  return scale;
}

}  // namespace

FourBitInputs::FourBitInputs(std::string_view quant_spec) {
  // A FlexBuffer is read in place, and the model's file need not align it.
  const std::vector<uint8_t> aligned(quant_spec.begin(), quant_spec.end());
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size())) return;
  const flexbuffers::Map options = flexbuffers::GetRoot(aligned).AsMap();
  const flexbuffers::String spec = options["spec"].AsString();
  const std::string_view name(spec.c_str(), spec.size());
  const flexbuffers::Reference dilation = options["act_dilation"];
  if (!dilation.IsNumeric()) return;
  dilation_ = dilation.AsFloat();
  is_centred_ = name == kCentredSpec;
  is_known_ = (is_centred_ || name == kPlainSpec) && std::isfinite(dilation_) && dilation_ >= 0;
}

TfLiteStatus FourBitInputs::Prepare(Node node, const Product& product) const {
  REQUIRE(node, is_known_,
          "The option quant_spec must name %s or %s, with an act_dilation of 0 or more.",
          kPlainSpec.data(), kCentredSpec.data());
  const TfLiteTensor& weights = node.input(1);
  REQUIRE(node,
          node.input(0).type == kTfLiteFloat32 && weights.type == kTfLiteInt2 &&
              !product.weight_scales().is_blockwise(),
          "The option quant_spec needs float32 inputs, and int2 weights with a scale a channel.");
  const int depth = ShapeOf(weights)[1];
  REQUIRE(node, depth > 0 && depth % kBlockWidth == 0,
          "The option quant_spec needs a multiple of %d input channels, not %d.", kBlockWidth,
          depth);
  return kTfLiteOk;
}

void FourBitInputs::Run(Node node, const Product& product) const {
  const TfLiteTensor& input = node.input(0);
  const int units = ShapeOf(node.input(1))[0];
  const int64_t depth = ShapeOf(node.input(1))[1];
  const int64_t rows = ElementCount(input) / depth;
  const int64_t blocks_per_row = depth / kBlockWidth;

  std::vector<int16_t> steps(rows * depth);
  std::vector<float> scales(rows * blocks_per_row);
  for (std::size_t block = 0; block < scales.size(); ++block) {
    const std::size_t start = block * kBlockWidth;
    scales[block] = RoundBlock(ValuesOf<float>(input) + start, dilation_, &steps[start]);
  }

  std::vector<int16_t> weights(depth);
  for (int unit = 0; unit < units; ++unit) {
    ReadAsInt16(node.input(1), {unit * depth, depth}, weights.data());
    const Scaling scaling = product.weight_scales().OfChannel(unit);
    const double offset = (is_centred_ ? 0.5 : 0) - scaling.zero_point;
    const double bias = product.BiasOf(node, unit);
    for (int64_t row = 0; row < rows; ++row) {
      double total = 0;
      for (int64_t block = 0; block < blocks_per_row; ++block) {
        const int16_t* inputs = &steps[row * depth + block * kBlockWidth];
        int32_t input_sum = 0;
        int32_t sum = 0;
        for (int index = 0; index < kBlockWidth; ++index) {
          input_sum += inputs[index];
          sum += inputs[index] * weights[block * kBlockWidth + index];
        }
        total += (sum + offset * input_sum) * scales[row * blocks_per_row + block];
      }
      product.Store(node.output(), row * units + unit, total * scaling.scale + bias);
    }
  }
}

}  // namespace tflite_builder::kernels
