// What MediaPipe's ops share about images, whose axes are batch, height, width and channel.
#ifndef TFLITE_BUILDER_KERNELS_MEDIAPIPE_IMAGES_H_
#define TFLITE_BUILDER_KERNELS_MEDIAPIPE_IMAGES_H_

#include <algorithm>
#include <climits>
#include <cstdint>

#include "kernels/support/tensors.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels::mediapipe {

struct ImageShape {
  // The tensor must have four dimensions.
  explicit ImageShape(const TfLiteTensor& tensor)
      : batch(tensor.dims->data[0]),
        height(tensor.dims->data[1]),
        width(tensor.dims->data[2]),
        channels(tensor.dims->data[3]) {}

  // Returns where a pixel's first channel is.
  int64_t Offset(int64_t image, int64_t y, int64_t x) const {
    return ((image * height + y) * width + x) * channels;
  }

  int batch;
  int height;
  int width;
  int channels;
};

inline TfLiteStatus ResizeImage(Node node, TfLiteTensor& tensor, int batch, int64_t height,
                                int64_t width, int channels) {
  REQUIRE(node, height <= INT_MAX && width <= INT_MAX, "The output would be too large.");
  return node.Resize(tensor, {batch, static_cast<int>(height), static_cast<int>(width), channels});
}

// How a window slides along one side of an image.
struct Slide {
  bool IsValid() const {
    const bool knows_padding = padding == kTfLitePaddingSame || padding == kTfLitePaddingValid;
    return knows_padding && stride > 0 && window > 0;
  }

  // Returns how many places the window takes on a side of this size.
  int64_t Steps(int64_t side) const {
    const int64_t starts = padding == kTfLitePaddingSame ? side : side - window + 1;
    return (std::max<int64_t>(starts, 0) + stride - 1) / stride;
  }

  // Returns how many pixels the window passes over in this many places.
  int64_t Span(int64_t steps) const { return (steps - 1) * stride + window; }

  // Returns how far the window's first place lies before the start of the side.
  int64_t Overhang(int64_t side) const {
    return std::max<int64_t>(Span(Steps(side)) - side, 0) / 2;
  }

  int padding;
  int stride;
  int window;
};

}  // namespace tflite_builder::kernels::mediapipe

#endif  // TFLITE_BUILDER_KERNELS_MEDIAPIPE_IMAGES_H_
