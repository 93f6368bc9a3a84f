#include "aot/runtime.h"

namespace tflite_builder::aot {
namespace {

constexpr int64_t kPixelsAtOnce = 64;

// Where along an axis the filter's `tap` reads for one output. It is negative for padding, and
// between the pixels of a dilated input.
int64_t Source(const Convolution::Axis& axis, int64_t output, int64_t tap) {
  int64_t place = output * axis.stride + tap * axis.filter_dilation - axis.padding;
  if (axis.input_dilation > 1) place = place % axis.input_dilation ? -1 : place / axis.input_dilation;
  return place < axis.input ? place : -1;
}

// Calls visit(tap, channels) for each position of the filter over one output pixel. The channels
// are null where there is no input.
template <typename Visit>
void ForEachTap(const Convolution& c, const float* input, int64_t pixel, Visit visit) {
  const int64_t line = pixel / c.columns.output, image = line / c.rows.output;
  for (int64_t i = 0; i < c.rows.filter; ++i) {
    const int64_t row = Source(c.rows, line % c.rows.output, i);
    for (int64_t j = 0; j < c.columns.filter; ++j) {
      const int64_t column = Source(c.columns, pixel % c.columns.output, j);
      const int64_t index = (image * c.rows.input + row) * c.columns.input + column;
      visit(i * c.columns.filter + j, row < 0 || column < 0 ? nullptr : input + index * c.channels);
    }
  }
}

void ConvolveDepthwise(const Convolution& c, int64_t pixels, float* out, const float* input, const float* filter) {
  for (int64_t pixel = 0; pixel < pixels; ++pixel, out += c.channels) {
    std::fill_n(out, c.channels, 0.0f);
    ForEachTap(c, input, pixel, [&](int64_t tap, const float* channels) {
      const float* weights = filter + tap * c.channels;
      for (int64_t i = 0; channels && i < c.channels; ++i) out[i] += channels[i] * weights[i];
    });
  }
}

}  // namespace

// Gathers what the filter sees at some pixels into the columns of a matrix, and multiplies.
void Convolve(const Convolution& c, float* out, const float* input, const float* filter) {
  const int64_t pixels = c.batch * c.rows.output * c.columns.output;
  if (c.groups == c.channels && c.groups == c.filters) return ConvolveDepthwise(c, pixels, out, input, filter);

  const int64_t channels = c.channels / c.groups, filters = c.filters / c.groups;
  const int64_t depth = c.rows.filter * c.columns.filter * channels;
  float* patches = static_cast<float*>(std::malloc(kPixelsAtOnce * depth * sizeof(float)));
  if (!patches) std::abort();
  for (int64_t first = 0; first < pixels; first += kPixelsAtOnce) {
    const int64_t count = std::min(kPixelsAtOnce, pixels - first);
    for (int64_t group = 0; group < c.groups; ++group) {
      for (int64_t column = 0; column < count; ++column) {
        ForEachTap(c, input, first + column, [&](int64_t tap, const float* source) {
          float* patch = patches + column * depth + tap * channels;
          source ? std::copy_n(source + group * channels, channels, patch) : std::fill_n(patch, channels, 0.0f);
        });
      }
      Multiply({filters, count, depth, c.filters, c.filters, depth}, out + first * c.filters + group * filters,
               filter + group * filters, static_cast<const float*>(patches));
    }
  }
  std::free(patches);
}

}  // namespace tflite_builder::aot
