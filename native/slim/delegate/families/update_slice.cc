// DYNAMIC_UPDATE_SLICE, with which a language model adds to its cache.
#include <algorithm>

#include "delegate/model_node.h"
#include "delegate/steps/strided_copy.h"

namespace tflite_builder::delegate {
namespace {

enum Input { kWhole, kUpdate, kStarts };

class UpdateSlice : public Step {
 public:
  UpdateSlice(Value* whole, Value* update, Value* starts, Value* output)
      : Step("Update slice", {whole, update, starts}, output), layout_(Layout::Of(output->shape)) {
    Layout slice = layout_;
    for (int axis = 0; axis < output->rank(); ++axis) slice.digits[axis].size = update->shape[axis];
    copy_whole_ = StridedCopy(layout_, layout_, SizeOf(output->type));
    copy_update_ = StridedCopy(Layout::Of(update->shape), slice, SizeOf(output->type));
  }

  bool Run(const vector::Workers& workers, char*) override {
    // A program may give the cache the same memory as an input and as an output.
    if (inputs[kWhole]->bytes != output->bytes)
      copy_whole_.Run(workers, inputs[kWhole]->bytes, output->bytes);
    const Value& starts = *inputs[kStarts];
    int64_t offset = 0;
    for (int axis = 0; axis < output->rank(); ++axis) {
      const int64_t start = starts.type == kTfLiteInt64 ? starts.values<int64_t>()[axis]
                                                        : starts.values<int32_t>()[axis];
      const int64_t last_start = output->shape[axis] - inputs[kUpdate]->shape[axis];
      offset += std::clamp<int64_t>(start, 0, last_start) * layout_.digits[axis].stride;
    }
    copy_update_.Run(workers, inputs[kUpdate]->bytes,
                     output->bytes + offset * SizeOf(output->type));
    return true;
  }

 private:
  const Layout layout_;
  StridedCopy copy_whole_;
  StridedCopy copy_update_;
};

}  // namespace

bool TranslateDynamicUpdateSlice(ModelNode& node) {
  const TfLiteType start_type = node.input(kStarts)->type;
  if (SizeOf(node.output()->type) == 0 ||
      (start_type != kTfLiteInt32 && start_type != kTfLiteInt64))
    return false;
  node.graph().Append<UpdateSlice>(node.input(kWhole), node.input(kUpdate), node.input(kStarts),
                                   node.output());
  return true;
}

}  // namespace tflite_builder::delegate
