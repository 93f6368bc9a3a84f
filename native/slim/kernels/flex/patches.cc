// ExtractImagePatches lays the pixels under each place of a window end to end, as its channels.
#include <cstring>

#include "kernels/flex/window.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

class ExtractImagePatches : public Kernel {
 public:
  explicit ExtractImagePatches(std::string_view options) : window_(NodeDef(options), "ksizes") {}

  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) == 4, "The images must have 4 dimensions.");
    Shape shape;
    TF_LITE_ENSURE_STATUS(window_.Fit(node, ShapeOf(node.input(0)), shape));
    const int64_t taps = window_.size(1) * window_.size(2);
    REQUIRE(node, taps <= INT_MAX && taps * shape.back() <= INT_MAX, "A patch is too large.");
    shape.back() *= taps;
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const Shape images = ShapeOf(node.input(0));
    const Shape patches = ShapeOf(node.output());
    const int height = images[1], width = images[2];
    const std::size_t pixel_size = images[3] * ValueSize(node.input(0).type);
    const int64_t window_width = window_.size(2);
    const int64_t taps = window_.size(1) * window_width;
    const Shape places(patches.begin(), patches.end() - 1);

    char* copy = ValuesOf<char>(node.output());
    std::vector<int> place(places.size());
    do {
      const char* image = ValuesOf<char>(node.input(0)) + pixel_size * place[0] * height * width;
      for (int64_t tap = 0; tap < taps; ++tap, copy += pixel_size) {
        const int64_t row = window_.Position(1, place[1], tap / window_width);
        const int64_t column = window_.Position(2, place[2], tap % window_width);
        if (0 <= row && row < height && 0 <= column && column < width) {
          std::memcpy(copy, image + (row * width + column) * pixel_size, pixel_size);
        } else {
          std::memset(copy, 0, pixel_size);
        }
      }
    } while (Advance(place, places));
    return kTfLiteOk;
  }

 private:
  Window window_;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexExtractImagePatches() {
  return RegistrationOf<flex::ExtractImagePatches>();
}

}  // namespace tflite_builder::kernels
