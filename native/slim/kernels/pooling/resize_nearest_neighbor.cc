// RESIZE_NEAREST_NEIGHBOR for the types that the tree lacks. It only copies pixels.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/support/tensors.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

// Returns, for each row or column of the output, the one of the input that it copies.
// The sums are in float, because models are trained with float's rounding at the boundaries.
std::vector<int> NearestSources(int input_side, int output_side,
                                const TfLiteResizeNearestNeighborParams& options) {
  const int ends = options.align_corners && output_side > 1 ? 1 : 0;
  const float step = static_cast<float>(input_side - ends) / (output_side - ends);
  const float centre = options.half_pixel_centers ? 0.5f : 0.0f;
  std::vector<int> sources(output_side);
  for (int index = 0; index < output_side; ++index) {
    const float position = (index + centre) * step;
    const double nearest = options.align_corners ? std::round(position) : std::floor(position);
    sources[index] = std::min<double>(nearest, input_side - 1);
  }
  return sources;
}

class ResizeNearestNeighbor : public Kernel {
 public:
  bool CanSizeOutputsEarly(Node node) const override { return IsConstant(node.input(1)); }

  TfLiteStatus Prepare(Node node) override {
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() == 4, "The image must have 4 dimensions.");
    REQUIRE(node, ShapeOf(node.input(1)) == Shape{2}, "The size must be a height and a width.");
    const int32_t* size = ValuesOf<int32_t>(node.input(1));
    const bool has_pixels = shape[1] > 0 && shape[2] > 0;
    REQUIRE(node, has_pixels || size[0] == 0 || size[1] == 0, "The image has no pixels to copy.");
    return node.Resize(node.output(), {shape[0], size[0], size[1], shape[3]});
  }

  TfLiteStatus Run(Node node) override {
    const auto& options = node.options<TfLiteResizeNearestNeighborParams>();
    const Shape input_shape = ShapeOf(node.input(0));
    const Shape output_shape = ShapeOf(node.output());
    const std::vector<int> rows = NearestSources(input_shape[1], output_shape[1], options);
    const std::vector<int> columns = NearestSources(input_shape[2], output_shape[2], options);

    const std::size_t pixel_size = input_shape[3] * ValueSize(node.input(0).type);
    const std::size_t row_size = input_shape[2] * pixel_size;
    const char* image = ValuesOf<char>(node.input(0));
    char* result = ValuesOf<char>(node.output());
    for (int batch = 0; batch < input_shape[0]; ++batch, image += input_shape[1] * row_size) {
      for (const int row : rows) {
        for (const int column : columns) {
          std::memcpy(result, image + row * row_size + column * pixel_size, pixel_size);
          result += pixel_size;
        }
      }
    }
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterResizeNearestNeighbor() {
  return RegistrationOf<ResizeNearestNeighbor>();
}

}  // namespace tflite_builder::kernels
