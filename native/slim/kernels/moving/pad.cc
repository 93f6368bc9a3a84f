// PAD, PADV2 and MIRROR_PAD, which add a margin before and after each axis.
#include <algorithm>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

class Padding : public SizedByInputs<1> {
 protected:
  int64_t before(int axis) const { return margins_[2 * axis]; }
  int64_t after(int axis) const { return margins_[2 * axis + 1]; }

  TfLiteStatus SizeWithMargins(Node node) {
    Sizes sizes = SizesOf(node.input(0));
    TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, 2 * sizes.size(), margins_));
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      REQUIRE(node, before(axis) >= 0 && after(axis) >= 0, "A margin of axis %zu is negative.",
              axis);
      sizes[axis] += before(axis) + after(axis);
    }
    return SizeOutput(node, sizes);
  }

  // Copies the input, and returns where it lies in the output.
  Walk CopyInside(Node node) const {
    const Shape box = ShapeOf(node.input(0));
    Walk inside = InOrder(node.output());
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      inside.start += before(axis) * inside.steps[axis];
    }
    Copier(node.input(0), node.output()).CopyBox(box, InOrder(box), inside);
    return inside;
  }

 private:
  Sizes margins_;
};

// The margins hold the third input, or else zero.
class Pad : public Padding {
 public:
  TfLiteStatus Prepare(Node node) override {
    if (const TfLiteTensor* filler = node.optional_input(2)) {
      REQUIRE(node, ElementCount(*filler) == 1, "The padding must be a single value.");
      TF_LITE_ENSURE_STATUS(RequireSameScale(node, *filler, node.output()));
    }
    return SizeWithMargins(node);
  }

  TfLiteStatus Run(Node node) override {
    if (const TfLiteTensor* filler = node.optional_input(2)) {
      FillWith(filler->data.data, node.output());
    } else {
      FillWithZero(node.output());
    }
    CopyInside(node);
    return kTfLiteOk;
  }
};

class MirrorPad : public Padding {
 public:
  TfLiteStatus Prepare(Node node) override {
    // A reflection leaves out the value at the edge, and a symmetric margin repeats it.
    skipped_ = node.options<TfLiteMirrorPaddingParams>().mode == kTfLiteMirrorPaddingReflect;
    TF_LITE_ENSURE_STATUS(SizeWithMargins(node));
    for (int axis = 0; axis < RankOf(node.input(0)); ++axis) {
      const int widest = std::max(node.input(0).dims->data[axis] - skipped_, 0);
      REQUIRE(node, before(axis) <= widest && after(axis) <= widest,
              "Axis %d has values to mirror for a margin of at most %d.", axis, widest);
    }
    return RequireSameScale(node, node.input(0), node.output());
  }

  // The part of the output that is done grows by one axis at a time, which also fills the corners.
  TfLiteStatus Run(Node node) override {
    TfLiteTensor& output = node.output();
    const Copier copier(output, output);
    Walk done = CopyInside(node);
    Shape box = ShapeOf(node.input(0));
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      const int64_t step = done.steps[axis];
      const auto mirror = [&](int64_t edge, int64_t outwards, int width) {
        Walk from = {done.steps, edge - skipped_ * outwards};
        Walk to = {done.steps, edge + outwards};
        from.steps[axis] = -outwards;
        to.steps[axis] = outwards;
        box[axis] = width;
        copier.CopyBox(box, from, to);
      };
      const int64_t last_edge = done.start + (box[axis] - 1) * step;
      mirror(done.start, -step, before(axis));
      mirror(last_edge, step, after(axis));
      done.start -= before(axis) * step;
      box[axis] = output.dims->data[axis];
    }
    return kTfLiteOk;
  }

 private:
  int skipped_ = 0;
};

}  // namespace

TfLiteRegistration* RegisterPad() { return RegistrationOf<Pad>(); }
TfLiteRegistration* RegisterMirrorPad() { return RegistrationOf<MirrorPad>(); }

}  // namespace tflite_builder::kernels
