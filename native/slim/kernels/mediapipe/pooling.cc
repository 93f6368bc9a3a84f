// MaxPoolingWithArgmax2D also says where in its window each maximum was, and MaxUnpooling2D puts
// values back in such places. A place is a float that counts through the window, row by row.
//
// XNNPACK must not take either op: it counts column by column, and stores integers' bits.
#include <algorithm>
#include <limits>

#include "kernels/mediapipe/images.h"
#include "kernels/mediapipe/options.h"
#include "tensorflow/lite/kernels/kernel_util.h"

namespace tflite_builder::kernels {
namespace mediapipe {
namespace {

// MediaPipe adds this to every place, so that one that is rounded a little still truncates well.
constexpr float kPlaceMargin = 0.1f;

// A float holds every place of such a window together with its margin.
constexpr int kMaxWindowPixels = 1 << 20;

class Pooling : public Kernel {
 public:
  explicit Pooling(std::string_view options)
      : down_{StructField(options, 0), StructField(options, 2), StructField(options, 4)},
        across_{StructField(options, 0), StructField(options, 1), StructField(options, 3)},
        activation_(StructField(options, 5)) {}

 protected:
  TfLiteStatus CheckImageAndWindow(Node node) const {
    REQUIRE(node, RankOf(node.input(0)) == 4, "The image must have 4 dimensions.");
    REQUIRE(node, down_.IsValid() && across_.IsValid(),
            "The padding must be SAME or VALID, and the strides and the window must be positive.");
    REQUIRE(node, WindowPixels() <= kMaxWindowPixels, "The window has more than %d pixels.",
            kMaxWindowPixels);
    return kTfLiteOk;
  }

  int64_t WindowPixels() const { return int64_t{down_.window} * across_.window; }

  const Slide down_;
  const Slide across_;
  const int activation_;
};

class MaxPoolingWithArgmax : public Pooling {
 public:
  using Pooling::Pooling;

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(CheckImageAndWindow(node));
    REQUIRE(node, activation_ >= kTfLiteActNone && activation_ <= kTfLiteActRelu6,
            "The activation must be none, or a kind of ReLU.");
    const ImageShape input(node.input(0));
    TF_LITE_ENSURE_STATUS(ResizeImage(node, node.output(0), input.batch, down_.Steps(input.height),
                                      across_.Steps(input.width), input.channels));
    return node.Resize(node.output(1), ShapeOf(node.output(0)));
  }

  TfLiteStatus Run(Node node) override {
    const ImageShape input(node.input(0));
    const ImageShape output(node.output(0));
    float* maxima = ValuesOf<float>(node.output(0));
    float* places = ValuesOf<float>(node.output(1));
    const int64_t count = ElementCount(node.output(0));
    std::fill_n(maxima, count, std::numeric_limits<float>::lowest());
    std::fill_n(places, count, kPlaceMargin);

    const int64_t top = -down_.Overhang(input.height);
    const int64_t left = -across_.Overhang(input.width);
    for (int image = 0; image < output.batch; ++image) {
      for (int64_t y = 0; y < output.height; ++y) {
        for (int64_t x = 0; x < output.width; ++x) {
          const int64_t pixel = output.Offset(image, y, x);
          SearchWindow(node.input(0), image, top + y * down_.stride, left + x * across_.stride,
                       maxima + pixel, places + pixel);
        }
      }
    }

    float low, high;
    tflite::CalculateActivationRange(static_cast<TfLiteFusedActivation>(activation_), &low, &high);
    for (int64_t index = 0; index < count; ++index) {
      maxima[index] = std::clamp(maxima[index], low, high);
    }
    return kTfLiteOk;
  }

 private:
  // Of equal values, the first wins.
  void SearchWindow(const TfLiteTensor& tensor, int image, int64_t top, int64_t left, float* maxima,
                    float* places) const {
    const ImageShape input(tensor);
    const int64_t bottom = std::min<int64_t>(top + down_.window, input.height);
    const int64_t right = std::min<int64_t>(left + across_.window, input.width);
    for (int64_t y = std::max<int64_t>(top, 0); y < bottom; ++y) {
      for (int64_t x = std::max<int64_t>(left, 0); x < right; ++x) {
        const float* values = ValuesOf<float>(tensor) + input.Offset(image, y, x);
        const float place = (y - top) * across_.window + (x - left) + kPlaceMargin;
        for (int channel = 0; channel < input.channels; ++channel) {
          if (values[channel] > maxima[channel]) {
            maxima[channel] = values[channel];
            places[channel] = place;
          }
        }
      }
    }
  }
};

// This has the options of the pooling that it undoes. Their padding and activation do not apply.
class MaxUnpooling : public Pooling {
 public:
  using Pooling::Pooling;

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(CheckImageAndWindow(node));
    REQUIRE(node, down_.stride == down_.window && across_.stride == across_.window,
            "The strides must equal the sides of the window.");
    REQUIRE(node, ShapeOf(node.input(1)) == ShapeOf(node.input(0)),
            "The values and their places must have the same shape.");
    const ImageShape input(node.input(0));
    return ResizeImage(node, node.output(), input.batch, down_.Span(input.height),
                       across_.Span(input.width), input.channels);
  }

  TfLiteStatus Run(Node node) override {
    const ImageShape input(node.input(0));
    const ImageShape output(node.output());
    const float* value = ValuesOf<float>(node.input(0));
    const float* place = ValuesOf<float>(node.input(1));
    float* results = ValuesOf<float>(node.output());
    std::fill_n(results, ElementCount(node.output()), 0.0f);

    const float place_count = WindowPixels();
    for (int image = 0; image < input.batch; ++image) {
      for (int top = 0; top < output.height; top += down_.window) {
        for (int left = 0; left < output.width; left += across_.window) {
          for (int channel = 0; channel < input.channels; ++channel, ++value, ++place) {
            REQUIRE(node, *place >= 0 && *place < place_count,
                    "The place %g is outside the window.", *place);
            const int y = top + static_cast<int>(*place) / across_.window;
            const int x = left + static_cast<int>(*place) % across_.window;
            results[output.Offset(image, y, x) + channel] = *value;
          }
        }
      }
    }
    return kTfLiteOk;
  }
};

}  // namespace
}  // namespace mediapipe

TfLiteRegistration* RegisterMaxPoolingWithArgmax2D() {
  return RegistrationOf<mediapipe::MaxPoolingWithArgmax>();
}

TfLiteRegistration* RegisterMaxUnpooling2D() { return RegistrationOf<mediapipe::MaxUnpooling>(); }

}  // namespace tflite_builder::kernels
