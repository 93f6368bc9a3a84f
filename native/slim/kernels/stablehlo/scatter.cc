// STABLEHLO_SCATTER. An update that falls outside the operand is left out.
#include <algorithm>

#include "kernels/stablehlo/body.h"
#include "kernels/stablehlo/box.h"
#include "kernels/stablehlo/caller.h"
#include "kernels/stablehlo/indexed_windows.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {
namespace {

enum Slot {
  kUpdateWindowDims = 1,
  kInsertedWindowDims = 2,
  kScatterDimsToOperandDims = 3,
  kIndexVectorDim = 4,
  kUpdateComputation = 6,
};

class Scatter : public Caller {
 public:
  explicit Scatter(const StoredNode& stored)
      : Caller({stored.options().Scalar<int32_t>(kUpdateComputation)}) {
    const Table options = stored.options();
    layout_.window_axes = options.Vector<int64_t>(kUpdateWindowDims);
    layout_.dropped_axes = options.Vector<int64_t>(kInsertedWindowDims);
    layout_.indexed_axes = options.Vector<int64_t>(kScatterDimsToOperandDims);
    layout_.vector_axis = options.Scalar<int64_t>(kIndexVectorDim);
  }

  TfLiteStatus Prepare(Node node) override {
    TF_LITE_ENSURE_STATUS(layout_.Check(node));
    const Shape updates = ShapeOf(node.input(2));
    const bool has_window_axes = layout_.window_axes.empty() ||
                                 layout_.window_axes.back() < RankOf(node.input(2));
    if (has_window_axes) sizes_ = layout_.ByOperandAxis({updates.begin(), updates.end()}, 1);
    REQUIRE(node, has_window_axes && updates == layout_.ShapeOfWindows(node, sizes_),
            "The updates must have one window for each index.");
    TF_LITE_ENSURE_STATUS(CheckCallees(node));
    TF_LITE_ENSURE_STATUS(body_.Prepare(node, callee(node, 0), node.input(0).type));
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& updates = node.input(2);
    TfLiteTensor& output = node.output();
    Box::Flat(ElementCount(output), output.type)
        .ForEachRow(output.data.raw, node.input(0).data.raw, CopyFunction(output.type));
    if (updates.bytes == 0) return kTfLiteOk;

    target_steps_ = StepsOf(ShapeOf(output), output.type);
    source_steps_ = layout_.ByOperandAxis(StepsOf(ShapeOf(updates), updates.type), 0);
    WindowCursor cursor(node, layout_, updates);
    do {
      TF_LITE_ENSURE_STATUS(Update(node, cursor));
    } while (cursor.Next());
    return kTfLiteOk;
  }

 private:
  // Applies the part of one window that lies inside the output.
  TfLiteStatus Update(Node node, const WindowCursor& cursor) {
    TfLiteTensor& output = node.output();
    char* target = output.data.raw;
    const char* source = node.input(2).data.raw + cursor.offset();
    inside_.Clear();
    for (int axis = 0; axis < RankOf(output); ++axis) {
      const int64_t start = cursor.start()[axis];
      const int64_t first = std::max<int64_t>(start, 0);
      const int64_t end = std::min<int64_t>(start + sizes_[axis], output.dims->data[axis]);
      if (first >= end) return kTfLiteOk;
      target += first * target_steps_[axis];
      source += (first - start) * source_steps_[axis];
      inside_.Add({end - first, target_steps_[axis], source_steps_[axis]});
    }
    return body_.Apply(node, inside_, target, source);
  }

  WindowLayout layout_;
  Body body_;
  Box inside_;

  // These have an entry for each axis of the operand.
  std::vector<int64_t> sizes_;
  std::vector<int64_t> target_steps_;
  std::vector<int64_t> source_steps_;
};

}  // namespace

TfLiteRegistration* RegisterStablehloScatter() { return RegistrationOf<Scatter>(); }

}  // namespace tflite_builder::kernels
