// QUANTIZE from float16, to the 4-bit types, and from 8 bits to 16.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/support/packed.h"
#include "kernels/support/tensors.h"
#include "kernels/weights/numbers.h"
#include "kernels/weights/scales.h"

namespace tflite_builder::kernels {
namespace {

void ReadReals(const TfLiteTensor& input, Span span, float* reals) {
  if (input.type == kTfLiteFloat32 || input.type == kTfLiteFloat16) {
    return ReadAsFloat(input, span, reals);
  }
  std::vector<int16_t> stored(span.count);
  ReadAsInt16(input, span, stored.data());
  const float zero_point = input.params.zero_point;
  for (const int16_t value : stored) *reals++ = (value - zero_point) * input.params.scale;
}

void Store(const std::vector<int16_t>& values, TfLiteTensor& output) {
  if (IsPacked(output.type)) {
    const std::vector<int8_t> bytes(values.begin(), values.end());
    Pack(output.type, bytes.data(), bytes.size(), output.data.data);
  } else if (output.type == kTfLiteInt16) {
    std::copy(values.begin(), values.end(), ValuesOf<int16_t>(output));
  } else {
    // The low byte is right for int8 too.
    std::copy(values.begin(), values.end(), ValuesOf<uint8_t>(output));
  }
}

class Quantize : public Kernel {
 public:
  explicit Quantize(const StoredNode& stored) : scales_(stored.OutputQuantization(0)) {}

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(), ShapeOf(node.input(0))));
    return scales_.Prepare(node, node.output());
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& input = node.input(0);
    const IntegerRange range = RangeOf(node.output().type);
    const int64_t count = ElementCount(input);
    const int width = RankOf(input) > 0 ? ShapeOf(input).back() : 1;
    std::vector<float> reals(width);
    std::vector<Scaling> scalings(scales_.blocks_per_row());
    std::vector<int16_t> values(count);

    for (int64_t first = 0; first < count; first += width) {
      ReadReals(input, {first, width}, reals.data());
      scales_.ReadRow(first / width, scalings.data());
      for (int column = 0; column < width; ++column) {
        const Scaling scaling = scalings[column / scales_.block_width()];
        const float steps = std::round(reals[column] / scaling.scale) + scaling.zero_point;
        values[first + column] = Saturate<float>(steps, range.lowest, range.highest);
      }
    }
    Store(values, node.output());
    return kTfLiteOk;
  }

 private:
  Scales scales_;
};

}  // namespace

TfLiteRegistration* RegisterQuantize() { return RegistrationOf<Quantize>(); }

}  // namespace tflite_builder::kernels
