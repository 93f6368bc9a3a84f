// SOFTMAX, computed in floats whatever type its tensors have.
#include <cmath>
#include <vector>

#include "kernels/elementwise/blocks.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

void ToProbabilities(std::vector<float>& row, float beta) {
  for (float& value : row) value *= beta;
  // With the largest taken away, no power can overflow.
  const float largest = *std::max_element(row.begin(), row.end());
  float sum = 0;
  for (float& value : row) {
    value = std::exp(value - largest);
    sum += value;
  }
  for (float& value : row) value /= sum;
}

class Softmax : public Kernel {
  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) > 0, "The input must have at least one axis.");
    TF_LITE_ENSURE_STATUS(RequireUsableScales(node));
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& input = node.input(0);
    const int length = input.dims->data[RankOf(input) - 1];
    const int64_t total = ElementCount(input);
    std::vector<float> row(length);
    for (int64_t first = 0; first < total; first += length) {
      TF_LITE_ENSURE_STATUS(Load(node, input, first, length, row.data()));
      ToProbabilities(row, node.options<TfLiteSoftmaxParams>().beta);
      TF_LITE_ENSURE_STATUS(Store(node, row.data(), first, length));
    }
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterSoftmax() { return RegistrationOf<Softmax>(); }

}  // namespace tflite_builder::kernels
