// UNPACK, SPLIT and SPLIT_V, which cut a tensor into parts along one axis.
#include <algorithm>
#include <numeric>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

// For each position in the axes before `axis`, each output takes one run of values.
TfLiteStatus CopyParts(Node node, const TfLiteTensor& whole, int axis) {
  const int64_t rows = CountBetween(whole, 0, axis);
  const int64_t row_length = ElementCount(whole) / rows;
  int64_t column = 0;
  for (int position = 0; position < node.output_count(); ++position) {
    const int64_t length = ElementCount(node.output(position)) / rows;
    if (length == 0) continue;
    const Copier copier(whole, node.output(position));
    for (int64_t row = 0; row < rows; ++row) {
      copier.CopyRun(row * row_length + column, row * length, length);
    }
    column += length;
  }
  return kTfLiteOk;
}

TfLiteStatus ReadAxis(Node node, int position, const TfLiteTensor& whole, int& axis) {
  Sizes stored;
  TF_LITE_ENSURE_STATUS(ReadOperand(node, position, 1, stored));
  return ResolveAxis(node, stored[0], RankOf(whole), axis);
}

TfLiteStatus SizeParts(Node node, const TfLiteTensor& whole, int axis, const Sizes& lengths) {
  Sizes sizes = SizesOf(whole);
  REQUIRE(node, std::accumulate(lengths.begin(), lengths.end(), int64_t{0}) == sizes[axis],
          "The %d parts do not add up to an axis of size %d.", node.output_count(),
          whole.dims->data[axis]);
  for (int position = 0; position < node.output_count(); ++position) {
    sizes[axis] = lengths[position];
    TF_LITE_ENSURE_STATUS(SizeOutput(node, sizes, position));
  }
  return kTfLiteOk;
}

class Unpack : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    Sizes sizes = SizesOf(node.input(0));
    const int stored_axis = node.options<TfLiteUnpackParams>().axis;
    TF_LITE_ENSURE_STATUS(ResolveAxis(node, stored_axis, sizes.size(), axis_));
    REQUIRE(node, sizes[axis_] == node.output_count(),
            "Axis %d must have a position for each of the %d outputs.", axis_, node.output_count());
    sizes.erase(sizes.begin() + axis_);
    for (int position = 0; position < node.output_count(); ++position) {
      TF_LITE_ENSURE_STATUS(RequireSameScale(node, node.input(0), node.output(position)));
      TF_LITE_ENSURE_STATUS(SizeOutput(node, sizes, position));
    }
    return kTfLiteOk;
  }

  TfLiteStatus Run(Node node) override { return CopyParts(node, node.input(0), axis_); }

 private:
  int axis_ = 0;
};

// The first input is the axis, and the parts are equal.
class Split : public SizedByInputs<0> {
 public:
  TfLiteStatus Prepare(Node node) override {
    const TfLiteTensor& whole = node.input(1);
    TF_LITE_ENSURE_STATUS(ReadAxis(node, 0, whole, axis_));
    const int parts = node.output_count();
    return SizeParts(node, whole, axis_, Sizes(parts, whole.dims->data[axis_] / parts));
  }

  TfLiteStatus Run(Node node) override { return CopyParts(node, node.input(1), axis_); }

 private:
  int axis_ = 0;
};

// The second input has the parts' lengths. One of them may be -1, and takes what is left.
class SplitV : public SizedByInputs<1, 2> {
 public:
  TfLiteStatus Prepare(Node node) override {
    const TfLiteTensor& whole = node.input(0);
    TF_LITE_ENSURE_STATUS(ReadAxis(node, 2, whole, axis_));
    Sizes lengths;
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, node.output_count(), lengths));
    if (const auto rest = std::find(lengths.begin(), lengths.end(), -1); rest != lengths.end()) {
      *rest = 0;
      *rest = whole.dims->data[axis_] - std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
    }
    return SizeParts(node, whole, axis_, lengths);
  }

  TfLiteStatus Run(Node node) override { return CopyParts(node, node.input(0), axis_); }

 private:
  int axis_ = 0;
};

}  // namespace

TfLiteRegistration* RegisterUnpack() { return RegistrationOf<Unpack>(); }
TfLiteRegistration* RegisterSplit() { return RegistrationOf<Split>(); }
TfLiteRegistration* RegisterSplitV() { return RegistrationOf<SplitV>(); }

}  // namespace tflite_builder::kernels
