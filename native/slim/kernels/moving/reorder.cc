// TRANSPOSE and REVERSE_V2, which read a tensor's axes in another order or direction.
#include <algorithm>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"

namespace tflite_builder::kernels {
namespace {

// Reads the second input, which names `count` different axes of the first.
TfLiteStatus ReadAxes(Node node, int64_t count, std::vector<int>& axes) {
  Sizes stored_axes;
  TF_LITE_ENSURE_STATUS(ReadOperand(node, 1, count, stored_axes));
  axes.clear();
  for (const int64_t stored : stored_axes) {
    int axis;
    TF_LITE_ENSURE_STATUS(ResolveAxis(node, stored, RankOf(node.input(0)), axis));
    REQUIRE(node, std::find(axes.begin(), axes.end(), axis) == axes.end(),
            "Axis %d is named twice.", axis);
    axes.push_back(axis);
  }
  return kTfLiteOk;
}

class Transpose : public SizedByInputs<1> {
 public:
  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(ReadAxes(node, RankOf(node.input(0)), order_));
    Sizes sizes;
    for (const int axis : order_) sizes.push_back(node.input(0).dims->data[axis]);
    return SizeOutput(node, sizes);
  }

  TfLiteStatus Run(Node node) override {
    const Walk stored = InOrder(node.input(0));
    Walk from;
    for (const int axis : order_) from.steps.push_back(stored.steps[axis]);
    const Shape box = ShapeOf(node.output());
    Copier(node.input(0), node.output()).CopyBox(box, from, InOrder(box));
    return kTfLiteOk;
  }

 private:
  std::vector<int> order_;
};

class Reverse : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override { return SizeOutput(node, SizesOf(node.input(0))); }

  TfLiteStatus Run(Node node) override {
    std::vector<int> axes;
    TF_LITE_ENSURE_STATUS(ReadAxes(node, ElementCount(node.input(1)), axes));
    const Shape box = ShapeOf(node.input(0));
    Walk from = InOrder(box);
    for (const int axis : axes) {
      from.start += (box[axis] - 1) * from.steps[axis];
      from.steps[axis] = -from.steps[axis];
    }
    Copier(node.input(0), node.output()).CopyBox(box, from, InOrder(box));
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterTranspose() { return RegistrationOf<Transpose>(); }
TfLiteRegistration* RegisterReverse() { return RegistrationOf<Reverse>(); }

}  // namespace tflite_builder::kernels
