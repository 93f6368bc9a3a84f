// The ops that apply a function to each value of one input.
#include <cmath>

#include "kernels/elementwise/blocks.h"
#include "kernels/elementwise/interpolation.h"
#include "kernels/support/for_type.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

// A function may depend on its node's options, or on the scale of its output.
using Function = float (*)(Node node, float value);

enum class Domain { kAll, kNotNegative };

float Sine(Node, float value) { return std::sin(value); }
float Cosine(Node, float value) { return std::cos(value); }
float Floor(Node, float value) { return std::floor(value); }
float RoundToEven(Node, float value) { return std::nearbyint(value); }
float Tanh(Node, float value) { return std::tanh(value); }
float Logistic(Node, float value) { return 1 / (1 + std::exp(-value)); }

float Gelu(Node node, float value) {
  constexpr float kRootOfHalf = 0.70710678f;
  constexpr float kRootOfTwoOverPi = 0.79788456f;
  constexpr float kCubicWeight = 0.044715f;
  if (!node.options<TfLiteGeluParams>().approximate) {
    return value / 2 * std::erfc(-value * kRootOfHalf);
  }
  const float cubic = value + kCubicWeight * value * value * value;
  return value / 2 * (1 + std::tanh(kRootOfTwoOverPi * cubic));
}

// The next three have quantised outputs. An end of int16's range stands in for an infinity.
float Logarithm(Node node, float value) {
  return value > 0 ? std::log(value) : INT16_MIN * node.output().params.scale;
}

float InverseRoot(Node node, float value) {
  return value > 0 ? 1 / std::sqrt(value) : INT16_MAX * node.output().params.scale;
}

// The reference rounds a root down.
float Root(Node node, float value) {
  const float scale = node.output().params.scale;
  return std::floor(std::sqrt(value) / scale) * scale;
}

template <typename Wide, typename Change>
TfLiteStatus ChangeEachValue(Node node, const Change& change) {
  Wide block[kBlockSize];
  const int64_t total = ElementCount(node.output());
  for (int64_t first = 0; first < total; first += kBlockSize) {
    const int count = BlockSizeAt(first, total);
    TF_LITE_ENSURE_STATUS(Load(node, node.input(0), first, count, block));
    std::transform(block, block + count, block, change);
    TF_LITE_ENSURE_STATUS(Store(node, block, first, count));
  }
  return kTfLiteOk;
}

TfLiteStatus RequireWithin(Node node, Domain domain) {
  if (domain == Domain::kAll) return kTfLiteOk;
  const TfLiteTensor& input = node.input(0);
  return ForType<int8_t, int16_t>(node, input.type, [&](auto zero) {
    const int64_t count = ElementCount(input);
    for (int64_t i = 0; i < count; ++i) {
      REQUIRE(node, ValueAt<decltype(zero)>(input.data.data, i) >= input.params.zero_point,
              "A quantised value is negative, so it has no square root.");
    }
    return kTfLiteOk;
  });
}

class SameShape : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(RequireUsableScales(node));
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }
};

TfLiteStatus ComputeEachValue(Node node, Function function) {
  return ChangeEachValue<float>(node, [=](float value) { return function(node, value); });
}

template <Function kFunction, Domain kDomain = Domain::kAll>
class Computed : public SameShape {
  TfLiteStatus Run(Node node) override {
    TF_LITE_ENSURE_STATUS(RequireWithin(node, kDomain));
    return ComputeEachValue(node, kFunction);
  }
};

// This is for int16 alone.
template <Function kFunction, Domain kDomain = Domain::kAll>
class Interpolated : public SameShape {
  TfLiteStatus Prepare(Node node) override {
    const TfLiteQuantizationParams output = node.output().params;
    REQUIRE(node, output.zero_point == 0, "An int16 output must have the zero point 0.");
    const auto function = [=](float value) { return kFunction(node, value); };
    table_.Fill(function, node.input(0).params, output.scale);
    return SameShape::Prepare(node);
  }

  TfLiteStatus Run(Node node) override {
    TF_LITE_ENSURE_STATUS(RequireWithin(node, kDomain));
    const void* values = node.input(0).data.data;
    int16_t* results = ValuesOf<int16_t>(node.output());
    const int64_t count = ElementCount(node.output());
    for (int64_t i = 0; i < count; ++i) results[i] = table_.At(ValueAt<int16_t>(values, i));
    return kTfLiteOk;
  }

  InterpolationTable table_;
};

// Like the reference, this negates integers as they are stored, whatever scale they have.
class Negation : public SameShape {
  TfLiteStatus Run(Node node) override {
    const auto negate = [](auto value) { return -value; };
    if (HoldsFloats(node.output())) return ChangeEachValue<float>(node, negate);
    return ChangeEachValue<int64_t>(node, negate);
  }
};

}  // namespace

TfLiteRegistration* RegisterNeg() { return RegistrationOf<Negation>(); }
TfLiteRegistration* RegisterSin() { return RegistrationOf<Computed<Sine>>(); }
TfLiteRegistration* RegisterCos() { return RegistrationOf<Computed<Cosine>>(); }
TfLiteRegistration* RegisterFloor() { return RegistrationOf<Computed<Floor>>(); }
TfLiteRegistration* RegisterRound() { return RegistrationOf<Computed<RoundToEven>>(); }
TfLiteRegistration* RegisterTanh() { return RegistrationOf<Computed<Tanh>>(); }
TfLiteRegistration* RegisterLogistic() { return RegistrationOf<Computed<Logistic>>(); }
TfLiteRegistration* RegisterGelu() { return RegistrationOf<Computed<Gelu>>(); }
TfLiteRegistration* RegisterInt16Gelu() { return RegistrationOf<Interpolated<Gelu>>(); }
TfLiteRegistration* RegisterInt8Log() { return RegistrationOf<Computed<Logarithm>>(); }
TfLiteRegistration* RegisterInt16Log() { return RegistrationOf<Interpolated<Logarithm>>(); }

TfLiteRegistration* RegisterQuantizedSqrt() {
  return RegistrationOf<Computed<Root, Domain::kNotNegative>>();
}

TfLiteRegistration* RegisterInt16Rsqrt() {
  return RegistrationOf<Interpolated<InverseRoot, Domain::kNotNegative>>();
}

}  // namespace tflite_builder::kernels
