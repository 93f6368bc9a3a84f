// STABLEHLO_GATHER. A window that would stick out of the operand is moved until it fits.
#include <algorithm>

#include "kernels/stablehlo/box.h"
#include "kernels/stablehlo/indexed_windows.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {
namespace {

class Gather : public Kernel {
 public:
  explicit Gather(const StoredNode& stored) {
    enum Slot { kOffsetDims, kCollapsedSliceDims, kStartIndexMap, kIndexVectorDim, kSliceSizes };
    const Table options = stored.options();
    layout_.window_axes = options.Vector<int64_t>(kOffsetDims);
    layout_.dropped_axes = options.Vector<int64_t>(kCollapsedSliceDims);
    layout_.indexed_axes = options.Vector<int64_t>(kStartIndexMap);
    layout_.vector_axis = options.Scalar<int64_t>(kIndexVectorDim);
    sizes_ = options.Vector<int64_t>(kSliceSizes);
  }

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(layout_.Check(node));
    const Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, sizes_.size() == shape.size(), "Each axis of the operand needs one slice size.");
    for (int axis = 0; axis < RankOf(node.input(0)); ++axis) {
      REQUIRE(node, 0 <= sizes_[axis] && sizes_[axis] <= shape[axis],
              "The slice size of axis %d must be from 0 to %d.", axis, shape[axis]);
    }
    TF_LITE_ENSURE_STATUS(node.Resize(node.output(), layout_.ShapeOfWindows(node, sizes_)));
    for (const int64_t axis : layout_.dropped_axes) {
      REQUIRE(node, sizes_[axis] == 1 || node.output().bytes == 0,
              "Axis %d is collapsed, so its slice size must be 1.", static_cast<int>(axis));
    }
    return kTfLiteOk;
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& operand = node.input(0);
    TfLiteTensor& output = node.output();
    const std::vector<int64_t> source_steps = StepsOf(ShapeOf(operand), operand.type);
    const std::vector<int64_t> target_steps =
        layout_.ByOperandAxis(StepsOf(ShapeOf(output), output.type), 0);
    Box window;
    for (int axis = 0; axis < RankOf(operand); ++axis) {
      window.Add({sizes_[axis], target_steps[axis], source_steps[axis]});
    }

    const RowFunction copy = CopyFunction(operand.type);
    WindowCursor cursor(node, layout_, output);
    do {
      const char* source = operand.data.raw;
      for (const int64_t axis : layout_.indexed_axes) {
        const int64_t last_start = operand.dims->data[axis] - sizes_[axis];
        source += std::clamp<int64_t>(cursor.start()[axis], 0, last_start) * source_steps[axis];
      }
      window.ForEachRow(output.data.raw + cursor.offset(), source, copy);
    } while (cursor.Next());
    return kTfLiteOk;
  }

 private:
  WindowLayout layout_;
  std::vector<int64_t> sizes_;
};

}  // namespace

TfLiteRegistration* RegisterStablehloGather() { return RegistrationOf<Gather>(); }

}  // namespace tflite_builder::kernels
