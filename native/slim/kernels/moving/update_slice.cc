// DYNAMIC_UPDATE_SLICE, which overwrites a box of a tensor, such as one step of a cache.
#include <algorithm>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"

namespace tflite_builder::kernels {
namespace {

class DynamicUpdateSlice : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    const Sizes whole = SizesOf(node.input(0));
    const Sizes update = SizesOf(node.input(1));
    REQUIRE(node, update.size() == whole.size(), "The update must have rank %zu.", whole.size());
    REQUIRE(node, ElementCount(node.input(2)) == RankOf(node.input(0)),
            "The update needs a start for each of its %zu axes.", whole.size());
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
      REQUIRE(node, update[axis] <= whole[axis], "The update is too large in axis %zu.", axis);
    }
    return SizeOutput(node, whole);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& whole = node.input(0);
    TfLiteTensor& output = node.output();
    if (output.data.data != whole.data.data) {
      Copier(whole, output).CopyRun(0, 0, ElementCount(whole));
    }

    // By the op's definition, an update that would stick out is moved until it fits.
    const Shape box = ShapeOf(node.input(1));
    const std::vector<int64_t> starts = ReadIntegers(node.input(2));
    Walk to = InOrder(output);
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      const int64_t last_start = output.dims->data[axis] - box[axis];
      to.start += std::clamp<int64_t>(starts[axis], 0, last_start) * to.steps[axis];
    }
    Copier(node.input(1), output).CopyBox(box, InOrder(box), to);
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterDynamicUpdateSlice() {
  // Where the interpreter can give the output the first input's memory, a cache is not copied.
  static TfLiteRegistration in_place = [] {
    TfLiteRegistration registration = *RegistrationOf<DynamicUpdateSlice>();
    registration.inplace_operator = kTfLiteInplaceOpInput0Shared;
    return registration;
  }();
  return &in_place;
}

}  // namespace tflite_builder::kernels
