#include "vector/depthwise.h"

#include <type_traits>

#include "vector/loops/writers.h"

namespace tflite_builder::vector {
namespace {

// So many neighbouring pixels are computed together, and share the input that they load.
constexpr int kPixels = 8;

// Int8 is computed in floats too, which hold its sums exactly.
template <typename Value>
ALWAYS_INLINE Floats LoadAround(const Value* values, int32_t zero_point) {
  if constexpr (std::is_same_v<Value, float>) {
    return Load<Floats>(values);
  } else {
    return Convert<Floats>(Convert<Ints>(Load<Vector<Value>>(values)) - zero_point);
  }
}

// Adds what one line of the window gives. `line` points at a channel of the line's first pixel.
template <typename Value, int kWindow, int kStride, bool kIsAtEdge>
ALWAYS_INLINE void AddWindowLine(const Depthwise& depthwise, const Value* line, int first_column,
                                 const Value* weights, Floats (&sums)[kPixels]) {
  const int64_t channels = depthwise.channels;
  Floats taps[kWindow];
  UNROLLED for (int tap = 0; tap < kWindow; ++tap)
    taps[tap] = LoadAround(weights + tap * channels, 0);
  UNROLLED for (int step = 0; step < (kPixels - 1) * kStride + kWindow; ++step) {
    const int column = first_column + step;
    if (kIsAtEdge && static_cast<unsigned>(column) >= static_cast<unsigned>(depthwise.input_width))
      continue;
    const Floats values = LoadAround(line + column * channels, depthwise.input_zero_point);
    UNROLLED for (int pixel = 0; pixel < kPixels; ++pixel) {
      const int tap = step - pixel * kStride;
      if (0 <= tap && tap < kWindow) sums[pixel] += values * taps[tap];
    }
  }
}

template <typename Value, int kWindow, int kStride, bool kIsAtEdge>
ALWAYS_INLINE void ConvolvePixels(const Depthwise& depthwise, const Value* image, int top,
                                  int first_pixel, int64_t first_row) {
  using Writer = std::conditional_t<std::is_same_v<Value, float>, FloatWriter, Int8Writer>;
  const int64_t channels = depthwise.channels;
  const int first_column = first_pixel * kStride - depthwise.padding_left;
  const int pixels = kIsAtEdge ? depthwise.output_width - first_pixel : kPixels;
  for (int64_t next = 0; next < channels; next += kLanes) {
    // The last vector overlaps the one before, so that it is full too.
    const int64_t channel = Least(next, channels - kLanes);
    const Writer writer(depthwise.output, {channel, channel + kLanes});
    Floats sums[kPixels];
    UNROLLED for (Floats& sum : sums)
      sum = Convert<Floats>(writer.Start());
    for (int y = Greatest(top, 0); y < Least(top + kWindow, depthwise.input_height); ++y) {
      const Value* line = image + y * channels * depthwise.input_width + channel;
      const Value* weights =
          static_cast<const Value*>(depthwise.weights) + (y - top) * kWindow * channels + channel;
      AddWindowLine<Value, kWindow, kStride, kIsAtEdge>(depthwise, line, first_column, weights,
                                                        sums);
    }
    UNROLLED for (int pixel = 0; pixel < kPixels; ++pixel) {
      if (pixel < pixels) writer.Write(first_row + pixel, sums[pixel]);
    }
  }
  Writer::Finish(depthwise.output, {first_row, first_row + Least(pixels, kPixels)}, {0, channels});
}

template <typename Value, int kWindow, int kStride>
NEVER_INLINE void ConvolveLines(const Depthwise& given, Range lines) {
  // The compiler knows that no store changes a local copy, so it need not read the fields again.
  const Depthwise depthwise = given;
  const int64_t image_size =
      int64_t{depthwise.input_height} * depthwise.input_width * depthwise.channels;
  for (int64_t line = lines.first; line < lines.end; ++line) {
    const Value* image =
        static_cast<const Value*>(depthwise.input) + line / depthwise.output_height * image_size;
    const int top = line % depthwise.output_height * kStride - depthwise.padding_top;
    for (int pixel = 0; pixel < depthwise.output_width; pixel += kPixels) {
      const int first_column = pixel * kStride - depthwise.padding_left;
      const int end_column = first_column + (kPixels - 1) * kStride + kWindow;
      const int64_t row = line * depthwise.output_width + pixel;
      if (first_column < 0 || end_column > depthwise.input_width ||
          pixel + kPixels > depthwise.output_width) {
        ConvolvePixels<Value, kWindow, kStride, true>(depthwise, image, top, pixel, row);
      } else {
        ConvolvePixels<Value, kWindow, kStride, false>(depthwise, image, top, pixel, row);
      }
    }
  }
}

template <typename Value>
ALWAYS_INLINE void ConvolveValues(const Depthwise& depthwise, Range lines) {
  if (depthwise.window == 3) {
    (depthwise.stride == 1 ? ConvolveLines<Value, 3, 1> : ConvolveLines<Value, 3, 2>)(depthwise,
                                                                                      lines);
  } else {
    (depthwise.stride == 1 ? ConvolveLines<Value, 5, 1> : ConvolveLines<Value, 5, 2>)(depthwise,
                                                                                      lines);
  }
}

}  // namespace

template <>
void ConvolveDepthwise<kThisSet>(const Depthwise& depthwise, Range lines) {
  if (depthwise.output.type == Number::kFloat) return ConvolveValues<float>(depthwise, lines);
  ConvolveValues<int8_t>(depthwise, lines);
}

}  // namespace tflite_builder::vector
