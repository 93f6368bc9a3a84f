// MaxPool3D and AvgPool3D. The padding counts in neither the maximum nor the mean.
#include <cmath>

#include "kernels/flex/window.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

constexpr int kRank = 5;

template <bool kAverages>
class VolumePooling : public Kernel {
 public:
  explicit VolumePooling(std::string_view options) : window_(NodeDef(options), "ksize") {}

  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) == kRank, "The input must have 5 dimensions.");
    Shape shape;
    TF_LITE_ENSURE_STATUS(window_.Fit(node, ShapeOf(node.input(0)), shape));
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const Shape input_shape = ShapeOf(node.input(0));
    const int channels = input_shape.back();
    Shape places = ShapeOf(node.output());
    places.pop_back();
    float* pooled = ValuesOf<float>(node.output());
    std::vector<int> place(places.size());
    do {
      Pool(ValuesOf<float>(node.input(0)), input_shape, place, pooled);
      pooled += channels;
    } while (Advance(place, places));
    return kTfLiteOk;
  }

 private:
  struct Range {
    int64_t first;
    int64_t end;
  };

  void Pool(const float* input, const Shape& shape, const std::vector<int>& place,
            float* pooled) const {
    const auto covered = [&](int axis) {
      const int64_t first = window_.Position(axis, place[axis], 0);
      const int64_t end = first + window_.size(axis);
      return Range{std::max<int64_t>(first, 0), std::min<int64_t>(end, shape[axis])};
    };
    const Range planes = covered(1), rows = covered(2), columns = covered(3);
    const int channels = shape.back();
    std::fill_n(pooled, channels, kAverages ? 0 : -INFINITY);
    int64_t count = 0;
    for (int64_t plane = planes.first; plane < planes.end; ++plane) {
      for (int64_t row = rows.first; row < rows.end; ++row) {
        const int64_t line = (int64_t{place[0]} * shape[1] + plane) * shape[2] + row;
        for (int64_t column = columns.first; column < columns.end; ++column, ++count) {
          Include(input + (line * shape[3] + column) * channels, channels, pooled);
        }
      }
    }
    if (!kAverages) return;
    for (int channel = 0; channel < channels; ++channel) pooled[channel] /= count;
  }

  static void Include(const float* voxel, int channels, float* pooled) {
    for (int channel = 0; channel < channels; ++channel) {
      const float value = voxel[channel];
      if (kAverages) {
        pooled[channel] += value;
      } else if (value > pooled[channel] || std::isnan(value)) {
        pooled[channel] = value;
      }
    }
  }

  Window window_;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexAvgPool3D() { return RegistrationOf<flex::VolumePooling<true>>(); }
TfLiteRegistration* RegisterFlexMaxPool3D() { return RegistrationOf<flex::VolumePooling<false>>(); }

}  // namespace tflite_builder::kernels
