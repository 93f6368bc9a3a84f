// Convolution2DTransposeBias: each pixel adds a weighted window to a larger image.
// The weights' axes are output channel, height, width and input channel.
#include <algorithm>
#include <optional>

#include "kernels/mediapipe/images.h"
#include "kernels/mediapipe/options.h"

namespace tflite_builder::kernels {
namespace mediapipe {
namespace {

float Dot(const float* first, const float* second, int count) {
  // The compiler may not reorder one sum of floats, but it makes a vector of these four.
  constexpr int kLanes = 4;
  float sums[kLanes] = {};
  int index = 0;
  for (; index <= count - kLanes; index += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      sums[lane] += first[index + lane] * second[index + lane];
    }
  }
  for (; index < count; ++index) sums[0] += first[index] * second[index];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Several sizes of output would convolve back to the input's size. The one that the model declares
// is the one that it was trained with. For a resized input, this chooses as MediaPipe does.
int64_t OutputSide(const Slide& slide, int input_side, int declared_side) {
  if (slide.Steps(declared_side) == input_side) return declared_side;
  if (input_side == 0) return 0;
  if (slide.padding == kTfLitePaddingValid) return slide.Span(input_side);
  const int trimmed = std::max(slide.window - 1 - (input_side - 1) % slide.stride, 0);
  return slide.Span(input_side) - trimmed;
}

class TransposeConvolution : public Kernel {
 public:
  explicit TransposeConvolution(std::string_view options)
      : down_{StructField(options, 0), StructField(options, 2), 0},
        across_{StructField(options, 0), StructField(options, 1), 0} {}

  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) == 4 && RankOf(node.input(1)) == 4,
            "The image and the weights must each have 4 dimensions.");
    const ImageShape input(node.input(0));
    const ImageShape weights(node.input(1));
    const int filters = weights.batch;
    REQUIRE(node, weights.channels == input.channels,
            "The weights take %d channels, and the image has %d.", weights.channels,
            input.channels);
    REQUIRE(node, ElementCount(node.input(2)) == filters, "The bias must have %d values.", filters);

    down_.window = weights.height;
    across_.window = weights.width;
    REQUIRE(node, down_.IsValid() && across_.IsValid(),
            "The padding must be SAME or VALID, and the strides and the window must be positive.");

    if (!declared_shape_) declared_shape_ = ShapeOf(node.output());
    declared_shape_->resize(4);
    const int64_t height = OutputSide(down_, input.height, (*declared_shape_)[1]);
    const int64_t width = OutputSide(across_, input.width, (*declared_shape_)[2]);
    return ResizeImage(node, node.output(), input.batch, height, width, filters);
  }

  TfLiteStatus Run(Node node) override {
    const ImageShape input(node.input(0));
    const ImageShape output(node.output());
    float* results = ValuesOf<float>(node.output());
    const int64_t result_count = ElementCount(node.output());
    for (int64_t pixel = 0; pixel < result_count; pixel += output.channels) {
      std::copy_n(ValuesOf<float>(node.input(2)), output.channels, results + pixel);
    }
    if (input.channels == 0) return kTfLiteOk;

    const int64_t top = -down_.Overhang(output.height);
    const int64_t left = -across_.Overhang(output.width);
    const float* pixel = ValuesOf<float>(node.input(0));
    for (int image = 0; image < input.batch; ++image) {
      for (int64_t y = 0; y < input.height; ++y) {
        for (int64_t x = 0; x < input.width; ++x, pixel += input.channels) {
          AddWindow(node, pixel, image, top + y * down_.stride, left + x * across_.stride);
        }
      }
    }
    return kTfLiteOk;
  }

 private:
  // Adds one input pixel's share to the window of the output that starts at (top, left).
  static void AddWindow(Node node, const float* pixel, int image, int64_t top, int64_t left) {
    const ImageShape weights(node.input(1));
    const ImageShape output(node.output());
    const float* weight_values = ValuesOf<float>(node.input(1));
    const int64_t bottom = std::min<int64_t>(top + weights.height, output.height);
    const int64_t right = std::min<int64_t>(left + weights.width, output.width);
    for (int64_t y = std::max<int64_t>(top, 0); y < bottom; ++y) {
      for (int64_t x = std::max<int64_t>(left, 0); x < right; ++x) {
        float* results = ValuesOf<float>(node.output()) + output.Offset(image, y, x);
        for (int filter = 0; filter < output.channels; ++filter) {
          const float* row = weight_values + weights.Offset(filter, y - top, x - left);
          results[filter] += Dot(pixel, row, weights.channels);
        }
      }
    }
  }

  Slide down_;
  Slide across_;
  std::optional<Shape> declared_shape_;
};

}  // namespace
}  // namespace mediapipe

TfLiteRegistration* RegisterConvolution2DTransposeBias() {
  return RegistrationOf<mediapipe::TransposeConvolution>();
}

}  // namespace tflite_builder::kernels
