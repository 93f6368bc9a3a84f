// STABLEHLO_REDUCE_WINDOW, and REDUCE_WINDOW, which has no padding and names its operation.
// The first input of both is the operand, and the second is the value that each result starts as.
#include <cstdlib>
#include <memory>

#include "kernels/stablehlo/body.h"
#include "kernels/stablehlo/box.h"
#include "kernels/stablehlo/caller.h"
#include "kernels/stablehlo/operations.h"
#include "kernels/stablehlo/padding.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"
#include "tensorflow/lite/util.h"

namespace tflite_builder::kernels {
namespace {

// Each vector has an entry for every axis of the operand.
struct SlidingWindow {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  std::vector<int64_t> dilations;

  TfLiteStatus SizeOutput(Node node, Shape shape) const {
    const int rank = shape.size();
    REQUIRE(node, ElementCount(node.input(1)) == 1, "There must be exactly one initial value.");
    REQUIRE(node,
            AreSizes(sizes, rank, 1) && AreSizes(strides, rank, 1) && AreSizes(dilations, rank, 1),
            "Each axis needs one window size, stride and dilation, from 1 to 2147483647.");
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t span = (sizes[axis] - 1) * dilations[axis] + 1;
      shape[axis] = span > shape[axis] ? 0 : (shape[axis] - span) / strides[axis] + 1;
    }
    return node.Resize(node.output(), shape);
  }

  // Pairs each value of an output that is not empty with every value of its window, in order.
  Box Pairs(const Shape& shape, const TfLiteTensor& output) const {
    const std::vector<int64_t> source_steps = StepsOf(shape, output.type);
    const std::vector<int64_t> target_steps = StepsOf(ShapeOf(output), output.type);
    // Along an axis of one value, a stride or a dilation may be too large to multiply.
    Box box;
    for (int axis = 0; axis < RankOf(output); ++axis) {
      if (sizes[axis] > 1) box.Add({sizes[axis], 0, dilations[axis] * source_steps[axis]});
    }
    for (int axis = 0; axis < RankOf(output); ++axis) {
      const int count = output.dims->data[axis];
      if (count > 1) box.Add({count, target_steps[axis], strides[axis] * source_steps[axis]});
    }
    return box;
  }
};

class ReduceWindow : public Kernel {
 public:
  // The schema's ReduceWindowFunction keeps 0 for "unsupported", which the forms leave out.
  explicit ReduceWindow(const StoredNode& stored)
      : operation_(static_cast<Operation>(stored.options().Scalar<uint8_t>(0) - 1)) {}

  bool CanSizeOutputsEarly(Node node) const override {
    return IsConstant(node.input(2)) && IsConstant(node.input(3)) && IsConstant(node.input(4));
  }

  TfLiteStatus Prepare(Node node) override {
    window_.sizes = ReadIntegers(node.input(2));
    window_.strides = ReadIntegers(node.input(3));
    window_.dilations = ReadIntegers(node.input(4));
    TF_LITE_ENSURE_STATUS(FindRowFunction(node, operation_, node.input(0).type, combine_));
    return window_.SizeOutput(node, ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    TfLiteTensor& output = node.output();
    FillWith(node.input(1), ElementCount(output), output.data.raw);
    window_.Pairs(ShapeOf(node.input(0)), output)
        .ForEachRow(output.data.raw, node.input(0).data.raw, combine_);
    return kTfLiteOk;
  }

 private:
  const Operation operation_;
  SlidingWindow window_;
  RowFunction combine_ = nullptr;
};

class StablehloReduceWindow : public Caller {
  enum Slot { kWindowSizes, kWindowStrides, kBaseDilations, kWindowDilations, kPadding, kBody };

 public:
  explicit StablehloReduceWindow(const StoredNode& stored)
      : Caller({stored.options().Scalar<int32_t>(kBody)}) {
    const Table options = stored.options();
    window_.sizes = options.Vector<int64_t>(kWindowSizes);
    const std::size_t rank = window_.sizes.size();
    const auto read = [&](Slot slot, std::size_t count, int64_t if_absent) {
      std::vector<int64_t> numbers = options.Vector<int64_t>(slot);
      if (numbers.empty()) numbers.assign(count, if_absent);
      return numbers;
    };
    window_.strides = read(kWindowStrides, rank, 1);
    window_.dilations = read(kWindowDilations, rank, 1);
    base_dilations_ = read(kBaseDilations, rank, 1);
    const std::vector<int64_t> edges = read(kPadding, 2 * rank, 0);
    for (std::size_t position = 0; position < edges.size(); ++position) {
      (position % 2 == 0 ? padding_.before : padding_.after).push_back(edges[position]);
    }
  }

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(CheckCallees(node));
    TF_LITE_ENSURE_STATUS(body_.Prepare(node, callee(node, 0), node.input(0).type));
    TF_LITE_ENSURE_STATUS(padding_.Dilate(node, base_dilations_));
    TF_LITE_ENSURE_STATUS(padding_.FindShape(node, node.input(0), padded_shape_));
    return window_.SizeOutput(node, padded_shape_);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& operand = node.input(0);
    const TfLiteTensor& initial = node.input(1);
    std::unique_ptr<char, decltype(&std::free)> padded(nullptr, &std::free);
    if (!padding_.ChangesNothing()) {
      std::size_t bytes = 0;
      const TfLiteStatus counted = tflite::BytesRequired(
          operand.type, padded_shape_.data(), padded_shape_.size(), &bytes, node.context());
      REQUIRE(node, counted == kTfLiteOk && bytes <= INT32_MAX,
              "The padded operand would take more than 2 GiB.");
      padded.reset(static_cast<char*>(std::malloc(bytes)));
      REQUIRE(node, padded, "There is not enough memory for the padded operand.");
      padding_.Write(operand, initial, padded_shape_, padded.get());
    }
    TfLiteTensor& output = node.output();
    FillWith(initial, ElementCount(output), output.data.raw);
    const char* source = padded ? padded.get() : operand.data.raw;
    return body_.Apply(node, window_.Pairs(padded_shape_, output), output.data.raw, source);
  }

 private:
  SlidingWindow window_;
  std::vector<int64_t> base_dilations_;
  Padding padding_;
  Shape padded_shape_;
  Body body_;
};

}  // namespace

TfLiteRegistration* RegisterReduceWindow() { return RegistrationOf<ReduceWindow>(); }

TfLiteRegistration* RegisterStablehloReduceWindow() {
  return RegistrationOf<StablehloReduceWindow>();
}

}  // namespace tflite_builder::kernels
