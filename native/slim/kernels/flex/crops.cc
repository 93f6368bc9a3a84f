// CropAndResize samples each box of an image on a grid. A box is [top, left, bottom, right], on a
// scale where 0 and 1 are the centres of the image's first and last pixels.
#include <algorithm>
#include <cmath>

#include "kernels/flex/node_def.h"
#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

enum Input { kImages, kBoxes, kImageOfEachBox, kCropSize };

// A sample lies between two pixels of one axis.
struct Sample {
  bool is_inside = false;
  int64_t before = 0;
  int64_t after = 0;
  float share_of_after = 0;
};

float Between(float before, float after, const Sample& sample) {
  return before + (after - before) * sample.share_of_after;
}

class CropAndResize : public Kernel {
 public:
  explicit CropAndResize(std::string_view options) {
    const NodeDef definition(options);
    takes_nearest_ = definition.Text("method", "bilinear") == "nearest";
    outside_value_ = definition.Float("extrapolation_value", 0);
  }

  bool CanSizeOutputsEarly(Node node) const override { return IsConstant(node.input(kCropSize)); }

  TfLiteStatus Prepare(Node node) override {
    const Shape images = ShapeOf(node.input(kImages));
    REQUIRE(node, images.size() == 4 && images[1] > 0 && images[2] > 0,
            "The images must have 4 dimensions, and at least one pixel.");
    const int count = ElementCount(node.input(kImageOfEachBox));
    REQUIRE(node, ElementCount(node.input(kBoxes)) == int64_t{4} * count,
            "Each box must have 4 coordinates and the index of an image.");
    const std::vector<int64_t> size = ReadIntegers(node.input(kCropSize));
    REQUIRE(node, size.size() == 2 && size[0] > 0 && size[1] > 0,
            "The crop's size must be a positive height and width.");
    return node.Resize(node.output(), {count, int(size[0]), int(size[1]), images[3]});
  }

  TfLiteStatus Run(Node node) override {
    const std::vector<int64_t> image_of_each_box = ReadIntegers(node.input(kImageOfEachBox));
    const int image_count = ShapeOf(node.input(kImages))[0];
    for (const int64_t image : image_of_each_box) {
      REQUIRE(node, 0 <= image && image < image_count, "A box names an image outside the batch.");
    }
    return ForType<float, uint8_t, int8_t, int32_t>(node, node.input(kImages).type, [&](auto zero) {
      for (std::size_t box = 0; box < image_of_each_box.size(); ++box) {
        Crop<decltype(zero)>(node, box, image_of_each_box[box]);
      }
    });
  }

 private:
  template <typename Value>
  void Crop(Node node, int64_t box, int64_t image_index) const {
    const Shape images = ShapeOf(node.input(kImages));
    const Shape crops = ShapeOf(node.output());
    const int channels = images[3];
    const float* edges = ValuesOf<float>(node.input(kBoxes)) + 4 * box;
    const std::vector<Sample> rows = Samples(edges[0], edges[2], images[1], crops[1]);
    const std::vector<Sample> columns = Samples(edges[1], edges[3], images[2], crops[2]);

    const Value* image = ValuesOf<Value>(node.input(kImages)) + image_index * StridesOf(images)[0];
    float* crop = ValuesOf<float>(node.output()) + box * StridesOf(crops)[0];
    for (const Sample& row : rows) {
      for (const Sample& column : columns) {
        for (int channel = 0; channel < channels; ++channel) {
          const auto along = [&](int64_t y) {
            const Value* line = image + y * images[2] * channels + channel;
            return Between(line[column.before * channels], line[column.after * channels], column);
          };
          const bool is_inside = row.is_inside && column.is_inside;
          *crop++ = is_inside ? Between(along(row.before), along(row.after), row) : outside_value_;
        }
      }
    }
  }

  std::vector<Sample> Samples(float start, float end, int pixels, int count) const {
    // Rounding decides whether a sample on the edge is inside, so it must be as in TensorFlow.
#pragma clang fp contract(off)
    const float last = pixels - 1;
    const float step = count > 1 ? (end - start) * last / (count - 1) : 0;
    const float first = count > 1 ? start * last : 0.5f * (start + end) * last;
    std::vector<Sample> samples(count);
    for (int index = 0; index < count; ++index) {
      float position = first + index * step;
      if (!(position >= 0 && position <= last)) continue;
      if (takes_nearest_) position = std::round(position);
      const int64_t before = std::min<int64_t>(position, pixels - 1);
      const int64_t after = std::min<int64_t>(std::ceil(position), pixels - 1);
      samples[index] = {true, before, after, position - before};
    }
    return samples;
  }

  bool takes_nearest_;
  float outside_value_;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexCropAndResize() { return RegistrationOf<flex::CropAndResize>(); }

}  // namespace tflite_builder::kernels
