// A convolution is a product whose rows are the windows of an image, read where they lie.
#include <cstring>

#include "delegate/products/products.h"
#include "delegate/products/weighted_step.h"

namespace tflite_builder::delegate {
namespace {

class Convolution : public ProductStep {
 public:
  Convolution(Value* input, const Weights& weights, const Window& window, Limits limits,
              Value* output)
      : ProductStep("Convolution", input, weights, limits, output),
        window_(window),
        output_height_(output->shape[kHeight]),
        output_width_(output->shape[kWidth]) {}

  Window* window() override { return &window_; }

  Needs Plan() override {
    const Shape& shape = inputs[kInput]->shape;
    const auto& [down, across, padding_value] = window_;
    pixel_size_ = shape[kChannels] * kernels_.input_value_size;
    line_size_ = (shape[kWidth] + across.padding()) * pixel_size_;
    padded_height_ = shape[kHeight] + down.padding();

    // Without dilation, each line of a window is one run.
    const int pixels_per_run = across.dilation == 1 ? across.size : 1;
    for (int y = 0; y < down.size; ++y) {
      for (int x = 0; x < across.size; x += pixels_per_run) {
        run_offsets_.push_back(y * down.dilation * line_size_ + x * across.dilation * pixel_size_);
      }
    }
    vector::ProductInput& input = product_.input;
    input.runs = run_offsets_.size();
    input.run_length = pixels_per_run * shape[kChannels];
    input.run_offsets = run_offsets_.data();
    input.row_stride = across.stride * pixel_size_;
    const bool takes_each_pixel_alone = down.size * across.size * down.stride * across.stride == 1;
    if (!takes_each_pixel_alone) {
      input.rows_per_line = output_width_;
      input.line_stride = down.stride * line_size_;
      input.lines_per_image = output_height_;
      input.image_stride = padded_height_ * line_size_;
    }
    return PlanProduct(needs_copy() ? shape[kBatch] * padded_height_ * line_size_ : 0);
  }

  bool Run(const vector::Workers& workers, char* scratch) override {
    const Value& input = *inputs[kInput];
    product_.input.values = needs_copy() ? scratch : input.bytes;
    if (!input.is_float())
      product_.input.zero =
          kernels_.convert(vector::Number::kInt8, input.zero_point, nullptr, 0, nullptr);
    if (needs_copy()) {
      workers.Share(input.shape[kBatch] * padded_height_, line_size_ / 8,
                    [&](vector::Range lines, char*) {
                      for (int64_t line = lines.first; line < lines.end; ++line)
                        CopyLine(line, scratch + line * line_size_);
                    });
    }
    RunProduct(workers);
    return true;
  }

 private:
  bool needs_copy() const { return window_.is_padded() || !inputs[kInput]->is_float(); }

  // Writes one line of the padded images, in the form that the kernels read.
  void CopyLine(int64_t line, char* copy) const {
    const Value& input = *inputs[kInput];
    const int64_t y = line % padded_height_ - window_.down.before;
    // The zero of an input that is wider than a byte is 0, so it can be set byte by byte too.
    const int zero = product_.input.zero;
    if (y < 0 || y >= input.shape[kHeight]) {
      std::memset(copy, zero, line_size_);
      return;
    }
    const int64_t count = int64_t{input.shape[kWidth]} * input.shape[kChannels];
    const int64_t first = (line / padded_height_ * input.shape[kHeight] + y) * count;
    char* inside = copy + window_.across.before * pixel_size_;
    std::memset(copy, zero, inside - copy);
    if (input.is_float()) {
      std::memcpy(inside, input.values<float>() + first, count * sizeof(float));
    } else {
      kernels_.convert(vector::Number::kInt8, input.zero_point, input.bytes + first, count, inside);
    }
    std::memset(inside + input.shape[kWidth] * pixel_size_, zero,
                window_.across.after * pixel_size_);
  }

  Window window_;
  const int output_height_;
  const int output_width_;
  int64_t pixel_size_ = 0;
  int64_t line_size_ = 0;
  int64_t padded_height_ = 0;
  std::vector<int64_t> run_offsets_;
};

}  // namespace

bool AddOwnConvolution(const ModelNode& node, const Weights& weights, const Window& window,
                       Limits limits) {
  const bool has_groups = node.input(0)->width() != weights.values->width();
  if (!node.uses_own_products() || has_groups || weights.rounds_input() ||
      !ProductStep::Has(weights.arithmetic))
    return false;
  node.graph().Append<Convolution>(node.input(0), weights, window, limits, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
