#include "aot/runtime.h"

namespace tflite_builder::aot {
namespace {

constexpr int64_t kPixelsAtOnce = 64;

// Calls visit(tap, channels) for each position of the filter over one output pixel. The channels
// are null where that position is padding, or lies between the pixels of a dilated input.
template <typename Visit>
void ForEachTap(const Convolution& c, const float* input, int64_t pixel, Visit visit) {
  int64_t at[3];
  for (int i = 2; i >= 0; --i) {
    at[i] = pixel % c.axes[i].output;
    pixel /= c.axes[i].output;
  }
  const auto source = [&](int i, int64_t tap) -> int64_t {
    const Convolution::Axis& axis = c.axes[i];
    int64_t place = at[i] * axis.stride + tap * axis.filter_dilation - axis.padding;
    if (axis.input_dilation > 1) place = place % axis.input_dilation ? -1 : place / axis.input_dilation;
    return place < axis.input ? place : -1;
  };

  int64_t tap = 0;
  for (int64_t i = 0; i < c.axes[0].filter; ++i) {
    for (int64_t j = 0; j < c.axes[1].filter; ++j) {
      for (int64_t k = 0; k < c.axes[2].filter; ++k) {
        const int64_t x = source(0, i), y = source(1, j), z = source(2, k);
        const int64_t index = ((pixel * c.axes[0].input + x) * c.axes[1].input + y) * c.axes[2].input + z;
        visit(tap++, x < 0 || y < 0 || z < 0 ? nullptr : input + index * c.channels);
      }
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
  const int64_t pixels = c.batch * c.axes[0].output * c.axes[1].output * c.axes[2].output;
  if (c.groups == c.channels && c.groups == c.filters) return ConvolveDepthwise(c, pixels, out, input, filter);

  const int64_t channels = c.channels / c.groups, filters = c.filters / c.groups;
  const int64_t depth = c.axes[0].filter * c.axes[1].filter * c.axes[2].filter * channels;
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
