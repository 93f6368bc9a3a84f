// How the window of a convolution or a pooling slides over an image.
#ifndef TFLITE_BUILDER_DELEGATE_WINDOW_H_
#define TFLITE_BUILDER_DELEGATE_WINDOW_H_

#include <algorithm>

#include "delegate/value.h"

namespace tflite_builder::delegate {

// These are the axes of an image. Weights have their output channels in place of the batch.
enum ImageAxis { kBatch, kHeight, kWidth, kChannels };

// A window that spans more pixels than this is left to the node's own kernel.
constexpr int kLargestWindow = 1 << 20;

struct Slide {
  // The padding is the least that gives so many positions, which is right for SAME and for VALID.
  Slide(int size, int stride, int dilation, int side, int positions)
      : size(size), stride(stride), dilation(dilation) {
    const int padding = std::max((positions - 1) * stride + reach() - side, 0);
    before = padding / 2;
    after = padding - before;
  }

  int reach() const { return (size - 1) * dilation + 1; }
  int padding() const { return before + after; }

  int size;
  int stride;
  int dilation;
  int before;
  int after;
};

struct Window {
  bool is_padded() const { return down.padding() > 0 || across.padding() > 0; }

  Slide down;
  Slide across;
  // The result is as if the padding had this real value. An average has no such value.
  float padding_value = 0;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_WINDOW_H_
