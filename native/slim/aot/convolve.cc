// Two-dimensional convolution of floats, by way of matrix products.
#include "aot/runtime.h"

namespace tflite_builder::aot {
namespace {

constexpr int64_t kPixelsAtOnce = 64;

// Returns where along an axis the filter's `tap` reads for one output. The result is negative in the
// padding, and between the pixels of a dilated input.
int64_t InputPosition(const Convolution::Axis& axis, int64_t output, int64_t tap) {
  int64_t place = output * axis.stride + tap * axis.filter_dilation - axis.padding;
  if (axis.input_dilation > 1) {
    const bool between_pixels = place % axis.input_dilation != 0;
    place = between_pixels ? -1 : place / axis.input_dilation;
  }
  return place < axis.input ? place : -1;
}

// Calls visit(tap, channels) for each position of the filter over one output pixel. The channels
// are null where there is no input.
template <typename Visit>
void ForEachTap(const Convolution& shape, const float* input, int64_t pixel, Visit visit) {
  const int64_t line = pixel / shape.columns.output;  // Lines count on through the whole batch.
  const int64_t image = line / shape.rows.output;
  for (int64_t i = 0; i < shape.rows.filter; ++i) {
    const int64_t row = InputPosition(shape.rows, line % shape.rows.output, i);
    for (int64_t j = 0; j < shape.columns.filter; ++j) {
      const int64_t column = InputPosition(shape.columns, pixel % shape.columns.output, j);
      const int64_t index = (image * shape.rows.input + row) * shape.columns.input + column;
      const bool has_input = row >= 0 && column >= 0;
      visit(i * shape.columns.filter + j, has_input ? input + index * shape.channels : nullptr);
    }
  }
}

void ConvolveDepthwise(const Convolution& shape, int64_t pixels, float* out, const float* input, const float* filter) {
  for (int64_t pixel = 0; pixel < pixels; ++pixel, out += shape.channels) {
    std::fill_n(out, shape.channels, 0.0f);
    ForEachTap(shape, input, pixel, [&](int64_t tap, const float* channels) {
      if (!channels) return;
      const float* weights = filter + tap * shape.channels;
      for (int64_t i = 0; i < shape.channels; ++i) out[i] += channels[i] * weights[i];
    });
  }
}

}  // namespace

// Gathers what the filter sees at some pixels into the columns of a matrix, and multiplies.
void Convolve(const Convolution& shape, float* out, const float* input, const float* filter) {
  const int64_t pixels = shape.batch * shape.rows.output * shape.columns.output;
  const bool is_depthwise = shape.groups == shape.channels && shape.groups == shape.filters;
  if (is_depthwise) return ConvolveDepthwise(shape, pixels, out, input, filter);

  // Each group is a convolution of its own, with this many channels and filters.
  const int64_t channels = shape.channels / shape.groups;
  const int64_t filters = shape.filters / shape.groups;
  const int64_t depth = shape.rows.filter * shape.columns.filter * channels;
  float* patches = static_cast<float*>(std::malloc(kPixelsAtOnce * depth * sizeof(float)));
  if (!patches) std::abort();
  for (int64_t first = 0; first < pixels; first += kPixelsAtOnce) {
    const int64_t count = std::min(kPixelsAtOnce, pixels - first);
    for (int64_t group = 0; group < shape.groups; ++group) {
      for (int64_t column = 0; column < count; ++column) {
        ForEachTap(shape, input, first + column, [&](int64_t tap, const float* source) {
          float* patch = patches + column * depth + tap * channels;
          if (source) {
            std::copy_n(source + group * channels, channels, patch);
          } else {
            std::fill_n(patch, channels, 0.0f);
          }
        });
      }
      const Product product = {/*m=*/filters, /*n=*/count, /*k=*/depth, /*out_stride=*/shape.filters,
                               /*lhs_stride=*/shape.filters, /*rhs_stride=*/depth};
      float* results = out + first * shape.filters + group * filters;
      Multiply(product, results, filter + group * filters, static_cast<const float*>(patches));
    }
  }
  std::free(patches);
}

}  // namespace tflite_builder::aot
