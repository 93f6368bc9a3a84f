// CONV_2D, DEPTHWISE_CONV_2D and TRANSPOSE_CONV for the weights that the tree lacks.
// The patch of input that each output pixel sees becomes one row of a product.
#include <algorithm>
#include <vector>

#include "kernels/support/tensors.h"
#include "kernels/weights/inputs.h"
#include "kernels/weights/product.h"

namespace tflite_builder::kernels {
namespace {

// These are the axes of images. A filter has its height and width at the same places.
constexpr int kBatch = 0;
constexpr int kHeight = 1;
constexpr int kWidth = 2;
constexpr int kChannels = 3;
constexpr int kImageRank = 4;

// How a filter slides along the height or the width.
struct Slide {
  static constexpr int64_t kOutside = -1;

  // Returns the size of the result of an ordinary convolution of `size` pixels.
  int64_t ConvolvedSize(TfLitePadding padding, int64_t size) const {
    const int64_t starts = padding == kTfLitePaddingSame ? size : size - Extent() + 1;
    return (starts + stride - 1) / stride;
  }

  // A transposed convolution has the padding of the ordinary one that it reverses.
  void SetPadding(TfLitePadding padding) {
    const int64_t size = is_transposed ? output_size : input_size;
    const int64_t covered = (ConvolvedSize(padding, size) - 1) * stride + Extent();
    padding_before = std::max<int64_t>(covered - size, 0) / 2;
  }

  // Returns the input position that a tap of the filter sees from this output position.
  int64_t Source(int64_t position, int64_t tap) const {
    int64_t source = position * stride + tap * dilation - padding_before;
    if (is_transposed) {
      const int64_t spread = position + padding_before - tap;
      source = spread % stride == 0 ? spread / stride : kOutside;
    }
    return 0 <= source && source < input_size ? source : kOutside;
  }

  int64_t Extent() const { return (taps - int64_t{1}) * dilation + 1; }

  int stride;
  int dilation;
  bool is_transposed = false;
  int taps = 0;
  int input_size = 0;
  int output_size = 0;
  int64_t padding_before = 0;
};

class Convolution : public Kernel {
 public:
  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& input = node.input(operands_.input);
    const Shape shape = ShapeOf(input);
    const int64_t image_size = ElementCount(input) / shape[kBatch];
    const int64_t pixels = int64_t{down_.output_size} * across_.output_size;
    const int64_t depth = int64_t{down_.taps} * across_.taps * group_depth_;
    const int groups = shape[kChannels] / group_depth_;
    const int units = ShapeOf(node.output())[kChannels];
    Units group_units = {0, units / groups, /*unit_stride=*/depth};
    if (unit_axis_ == kChannels) group_units = {0, units / groups, 1, /*depth_stride=*/units};

    std::vector<int16_t> image(image_size);
    InputRows rows;
    for (int64_t batch = 0; batch < shape[kBatch]; ++batch) {
      const float scale = product_.ReadInput(node, {batch * image_size, image_size}, image.data());
      for (int64_t first = 0; first < pixels; first += rows.count()) {
        rows.Reset(pixels - first, depth);
        for (int group = 0; group < groups; ++group) {
          for (int row = 0; row < rows.count(); ++row) {
            CopyPatch(image, shape[kChannels], group, first + row, rows.values(row));
            rows.scale(row) = scale;
          }
          group_units.first = group * group_units.count;
          product_.Multiply(node, rows, group_units, batch * pixels + first);
        }
      }
    }
    return kTfLiteOk;
  }

 protected:
  Convolution(const StoredNode& stored, Operands operands, int unit_axis)
      : operands_(operands), unit_axis_(unit_axis), product_(stored, operands) {}

  // Checks what all three ops need, and measures the input and the filter.
  template <typename Options>
  TfLiteStatus Measure(Node node, const Options& options, int dilation_down, int dilation_across) {
    const Shape input = ShapeOf(node.input(operands_.input));
    const Shape filter = ShapeOf(node.input(operands_.weights));
    REQUIRE(node, input.size() == kImageRank && filter.size() == kImageRank,
            "A convolution's input and filter must have four axes.");
    REQUIRE(node, *std::min_element(filter.begin(), filter.end()) > 0,
            "A convolution's filter must not be empty.");
    REQUIRE(node,
            std::min({options.stride_height, options.stride_width, dilation_down,
                      dilation_across}) > 0,
            "A convolution's strides and dilations must be positive.");
    down_ = {options.stride_height, dilation_down};
    down_.taps = filter[kHeight];
    down_.input_size = input[kHeight];
    across_ = {options.stride_width, dilation_across};
    across_.taps = filter[kWidth];
    across_.input_size = input[kWidth];

    group_depth_ = unit_axis_ == kChannels ? 1 : filter[kChannels];
    const int groups = input[kChannels] / group_depth_;
    const int units = filter[unit_axis_];
    REQUIRE(node, groups > 0 && input[kChannels] % group_depth_ == 0 && units % groups == 0,
            "%d input channels and %d output channels do not form groups of %d inputs.",
            input[kChannels], units, group_depth_);
    return product_.Prepare(node, unit_axis_, options.activation);
  }

  template <typename Options>
  TfLiteStatus PrepareOrdinary(Node node) {
    const auto& options = node.options<Options>();
    TF_LITE_ENSURE_STATUS(
        Measure(node, options, options.dilation_height_factor, options.dilation_width_factor));
    for (Slide* slide : {&down_, &across_}) {
      const int64_t size = slide->ConvolvedSize(options.padding, slide->input_size);
      REQUIRE(node, size >= 0, "A convolution's filter is larger than its input.");
      slide->output_size = size;
    }
    return SizeOutput(node, options.padding);
  }

  TfLiteStatus SizeOutput(Node node, TfLitePadding padding) {
    down_.SetPadding(padding);
    across_.SetPadding(padding);
    const int images = ShapeOf(node.input(operands_.input))[kBatch];
    const int units = ShapeOf(node.input(operands_.weights))[unit_axis_];
    return node.Resize(node.output(), {images, down_.output_size, across_.output_size, units});
  }

  Slide down_ = {};
  Slide across_ = {};

 private:
  void CopyPatch(const std::vector<int16_t>& image, int channels, int group, int64_t pixel,
                 int16_t* patch) const {
    for (int tap_down = 0; tap_down < down_.taps; ++tap_down) {
      const int64_t y = down_.Source(pixel / across_.output_size, tap_down);
      for (int tap_across = 0; tap_across < across_.taps; ++tap_across) {
        const int64_t x = across_.Source(pixel % across_.output_size, tap_across);
        if (y == Slide::kOutside || x == Slide::kOutside) {
          patch = std::fill_n(patch, group_depth_, 0);
        } else {
          const int64_t start = (y * across_.input_size + x) * channels + group * group_depth_;
          patch = std::copy_n(&image[start], group_depth_, patch);
        }
      }
    }
  }

  const Operands operands_;
  const int unit_axis_;
  Product product_;
  int group_depth_ = 1;  // This is the number of input channels that each unit sees.
};

class Conv2d : public Convolution {
 public:
  explicit Conv2d(const StoredNode& stored) : Convolution(stored, Operands{}, /*unit_axis=*/0) {}

  TfLiteStatus Prepare(Node node) override { return PrepareOrdinary<TfLiteConvParams>(node); }
};

class DepthwiseConv2d : public Convolution {
 public:
  explicit DepthwiseConv2d(const StoredNode& stored)
      : Convolution(stored, Operands{}, /*unit_axis=*/kChannels) {}

  TfLiteStatus Prepare(Node node) override {
    const Shape filter = ShapeOf(node.input(1));
    REQUIRE(node, !filter.empty() && filter[0] == 1,
            "The first axis of a depthwise filter must have the size 1.");
    return PrepareOrdinary<TfLiteDepthwiseConvParams>(node);
  }
};

class TransposeConv : public Convolution {
 public:
  explicit TransposeConv(const StoredNode& stored)
      : Convolution(stored, {kInput, kFilter, kBias}, /*unit_axis=*/0) {}

  bool CanSizeOutputsEarly(Node node) const override {
    return IsConstant(node.input(kOutputShape));
  }

  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLiteTransposeConvParams>();
    TF_LITE_ENSURE_STATUS(Measure(node, options, /*dilation_down=*/1, /*dilation_across=*/1));
    const Shape input = ShapeOf(node.input(kInput));
    const Shape filter = ShapeOf(node.input(kFilter));
    const std::vector<int64_t> output = ReadIntegers(node.input(kOutputShape));
    REQUIRE(node, input[kChannels] == filter[kChannels],
            "The input has %d channels, and the filter needs %d.", input[kChannels],
            filter[kChannels]);
    REQUIRE(node,
            output.size() == kImageRank && output[kBatch] == input[kBatch] &&
                output[kChannels] == filter[0],
            "The output's shape must have four sizes, with %d images and %d channels.",
            input[kBatch], filter[0]);
    down_.is_transposed = across_.is_transposed = true;
    down_.output_size = output[kHeight];
    across_.output_size = output[kWidth];
    return SizeOutput(node, options.padding);
  }

 private:
  static constexpr int kOutputShape = 0;
  static constexpr int kFilter = 1;
  static constexpr int kInput = 2;
  static constexpr int kBias = 3;
};

}  // namespace

TfLiteRegistration* RegisterConv2d() { return RegistrationOf<Conv2d>(); }
TfLiteRegistration* RegisterDepthwiseConv2d() { return RegistrationOf<DepthwiseConv2d>(); }
TfLiteRegistration* RegisterTransposeConv() { return RegistrationOf<TransposeConv>(); }

}  // namespace tflite_builder::kernels
