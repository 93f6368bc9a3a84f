// L2_NORMALIZATION at any rank: each row along the last axis is divided by its length.
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

// A row of zeros is divided by this.
constexpr float kShortestLength = 1e-6f;

// The op fixes the quantisation of its output, so that the type's range spans -1 to 1.
constexpr int kStepsInOne = 128;

template <typename Value>
void NormalizeRow(const Value* row, int size, float zero_point, Value* results) {
  float squares = 0;
  for (int index = 0; index < size; ++index) {
    squares += (row[index] - zero_point) * (row[index] - zero_point);
  }
  const float length = std::max(std::sqrt(squares), kShortestLength);
  for (int index = 0; index < size; ++index) {
    const float share = (row[index] - zero_point) / length;
    if constexpr (std::is_integral_v<Value>) {
      const int steps = std::clamp<int>(std::lround(share * kStepsInOne), -kStepsInOne, INT8_MAX);
      results[index] = std::numeric_limits<Value>::min() + kStepsInOne + steps;
    } else {
      results[index] = share;
    }
  }
}

class L2Normalization : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) > 0, "A scalar has no axis to normalise along.");
    TfLiteTensor& output = node.output();
    if (output.type != kTfLiteFloat32) {
      const int middle = output.type == kTfLiteUInt8 ? kStepsInOne : 0;
      REQUIRE(node, output.params.scale * kStepsInOne == 1 && output.params.zero_point == middle,
              "The output must have the scale 1/128 and the zero point %d.", middle);
    }
    return node.Resize(output, ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& input = node.input(0);
    const int row_size = ShapeOf(input).back();
    const int64_t count = ElementCount(input);
    const float zero_point = input.type == kTfLiteFloat32 ? 0 : input.params.zero_point;
    return ForType<float, int8_t, uint8_t>(node, input.type, [&](auto zero) {
      using Value = decltype(zero);
      for (int64_t start = 0; start < count; start += row_size) {
        NormalizeRow(ValuesOf<Value>(input) + start, row_size, zero_point,
                     ValuesOf<Value>(node.output()) + start);
      }
    });
  }
};

}  // namespace

TfLiteRegistration* RegisterL2Normalization() { return RegistrationOf<L2Normalization>(); }

}  // namespace tflite_builder::kernels
