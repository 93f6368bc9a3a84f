// SLICE and STRIDED_SLICE, which take a range of positions along each axis.
#include <algorithm>
#include <cstdlib>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"
#include "kernels/support/for_type.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/string_util.h"

namespace tflite_builder::kernels {
namespace {

struct Range {
  int64_t start;
  int64_t count;
  int64_t step = 1;
};

TfLiteStatus CopyStrings(Node node, const Shape& box, const Walk& from) {
  const TfLiteTensor& input = node.input(0);
  REQUIRE(node, input.data.data && tflite::GetStringCount(&input) == ElementCount(input),
          "The number of strings does not fit the input's shape.");
  tflite::DynamicBuffer strings;
  std::vector<int> index(box.size());
  do {
    int64_t position = from.start;
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      position += index[axis] * from.steps[axis];
    }
    TF_LITE_ENSURE_STATUS(strings.AddString(tflite::GetString(&input, position)));
  } while (Advance(index, box));
  strings.WriteToTensor(&node.output(), /*new_shape=*/nullptr);
  return kTfLiteOk;
}

bool HasStrings(Node node) { return IsKept(kTfLiteString) && node.output().type == kTfLiteString; }

TfLiteStatus SizeSlice(Node node, const Sizes& sizes) {
  TF_LITE_ENSURE_STATUS(SizeOutput(node, sizes));
  // Run is not called for an empty output, but even an empty tensor of strings stores their number.
  if (HasStrings(node) && ElementCount(node.output()) == 0) {
    tflite::DynamicBuffer().WriteToTensor(&node.output(), /*new_shape=*/nullptr);
  }
  return kTfLiteOk;
}

// There is a range for each axis of the input, and none is empty.
TfLiteStatus CopyRanges(Node node, const std::vector<Range>& ranges) {
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    const auto [first, count, step] = ranges[axis];
    const int64_t last = first + (count - 1) * step;
    const int size = node.input(0).dims->data[axis];
    REQUIRE(node, std::min(first, last) >= 0 && std::max(first, last) < size,
            "The slice lies outside the input in axis %zu.", axis);
  }

  Shape box;
  Walk from = InOrder(node.input(0));
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    const Range& range = ranges[axis];
    box.push_back(range.count);
    from.start += range.start * from.steps[axis];
    // A step that is never taken may be large enough to overflow.
    if (range.count > 1) from.steps[axis] *= range.step;
  }
  if (HasStrings(node)) return CopyStrings(node, box, from);
  Copier(node.input(0), node.output()).CopyBox(box, from, InOrder(box));
  return kTfLiteOk;
}

class Slice : public Kernel {
 public:
  bool CanSizeOutputsEarly(Node node) const override {
    if (!IsConstant(node.input(2))) return false;
    if (!RunsToAnEnd(node)) return true;
    // An axis of unknown size has a stand-in at first, which the slice need not fit.
    return IsConstant(node.input(1)) && !tflite::HasUnspecifiedDimension(&node.input(0));
  }

  TfLiteStatus Prepare(Node node) override {
    Sizes sizes;
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 2, RankOf(node.input(0)), sizes));
    if (RunsToAnEnd(node)) {
      TF_LITE_ENSURE_STATUS(FindRanges(node));
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] = ranges_[axis].count;
    }
    return SizeSlice(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    TF_LITE_ENSURE_STATUS(FindRanges(node));
    return CopyRanges(node, ranges_);
  }

 private:
  static constexpr int64_t kToTheEnd = -1;

  static bool RunsToAnEnd(Node node) {
    const Sizes sizes = ReadIntegers(node.input(2));
    return std::find(sizes.begin(), sizes.end(), kToTheEnd) != sizes.end();
  }

  TfLiteStatus FindRanges(Node node) {
    const Sizes whole = SizesOf(node.input(0));
    Sizes starts, sizes;
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, whole.size(), starts));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 2, whole.size(), sizes));
    ranges_.clear();
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      const int64_t count = sizes[axis] == kToTheEnd ? whole[axis] - starts[axis] : sizes[axis];
      ranges_.push_back({starts[axis], count});
    }
    return kTfLiteOk;
  }

  std::vector<Range> ranges_;
};

// The inputs and the masks spell out subscripts like Python's: x[1:9:2, None, ..., 0].
class StridedSlice : public SizedByInputs<1, 2, 3> {
 public:
  TfLiteStatus Prepare(Node node) override {
    const auto& options = node.options<TfLiteStridedSliceParams>();
    const int64_t subscripts = ElementCount(node.input(1));
    REQUIRE(node, subscripts <= kMaskBits, "A slice has at most %d subscripts.", kMaskBits);
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, subscripts, starts_));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 2, subscripts, ends_));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 3, subscripts, steps_));

    const Sizes whole = SizesOf(node.input(0));
    int ellipses = 0;
    int unnamed_axes = whole.size();
    for (int subscript = 0; subscript < subscripts; ++subscript) {
      if (IsIn(options.ellipsis_mask, subscript)) {
        ++ellipses;
      } else if (!IsIn(options.new_axis_mask, subscript)) {
        --unnamed_axes;
      }
    }
    REQUIRE(node, ellipses <= 1, "A slice has at most one ellipsis.");
    REQUIRE(node, unnamed_axes >= 0, "The slice names more axes than the input has.");

    Sizes sizes;
    ranges_.clear();
    const auto take_unnamed_axes = [&] {
      for (; unnamed_axes > 0; --unnamed_axes) {
        sizes.push_back(whole[ranges_.size()]);
        ranges_.push_back({0, sizes.back()});
      }
    };
    for (int subscript = 0; subscript < subscripts; ++subscript) {
      if (IsIn(options.ellipsis_mask, subscript)) {
        take_unnamed_axes();
      } else if (IsIn(options.new_axis_mask, subscript)) {
        sizes.push_back(1);
      } else if (IsIn(options.shrink_axis_mask, subscript)) {
        const int64_t index = IsIn(options.begin_mask, subscript) ? 0 : starts_[subscript];
        ranges_.push_back({FromFront(index, whole[ranges_.size()]), 1});
      } else {
        TF_LITE_ENSURE_STATUS(AddRange(node, subscript, whole[ranges_.size()]));
        sizes.push_back(ranges_.back().count);
      }
    }
    take_unnamed_axes();
    return SizeSlice(node, sizes);
  }

  TfLiteStatus Run(Node node) override { return CopyRanges(node, ranges_); }

 private:
  static constexpr int kMaskBits = 32;

  static bool IsIn(uint32_t mask, int subscript) { return (mask >> subscript) & 1; }

  static int64_t FromFront(int64_t position, int64_t size) {
    return position < 0 ? position + size : position;
  }

  TfLiteStatus AddRange(Node node, int subscript, int64_t size) {
    const auto& options = node.options<TfLiteStridedSliceParams>();
    const int64_t step = steps_[subscript];
    REQUIRE(node, step != 0, "Subscript %d has a step of 0.", subscript);

    // A range that runs backwards starts at the last value at most, and ends before the first.
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = lowest + size;
    int64_t start = std::clamp(FromFront(starts_[subscript], size), lowest, highest);
    if (IsIn(options.begin_mask, subscript)) start = step > 0 ? lowest : highest;
    int64_t end = options.offset ? start + ends_[subscript] : FromFront(ends_[subscript], size);
    end = std::clamp(end, lowest, highest);
    if (IsIn(options.end_mask, subscript)) end = step > 0 ? highest : lowest;

    const int64_t distance = std::max<int64_t>(step > 0 ? end - start : start - end, 0);
    ranges_.push_back({start, (distance + std::abs(step) - 1) / std::abs(step), step});
    return kTfLiteOk;
  }

  Sizes starts_;
  Sizes ends_;
  Sizes steps_;
  std::vector<Range> ranges_;
};

}  // namespace

TfLiteRegistration* RegisterSlice() { return RegistrationOf<Slice>(); }
TfLiteRegistration* RegisterStridedSlice() { return RegistrationOf<StridedSlice>(); }

}  // namespace tflite_builder::kernels
