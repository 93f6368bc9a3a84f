#include "delegate/steps/move.h"

namespace tflite_builder::delegate {

Move::Move(Value* input, const Layout& layout, Value* output)
    : Step("Copy", {input}, output), layout(layout.Simplified()) {
  kind = Kind::kMove;
}

Step::Needs Move::Plan() {
  Layout in_order = {0, layout.digits};
  int64_t stride = output->count();
  for (Digit& digit : in_order.digits) digit.stride = stride /= digit.size;
  copy_ = StridedCopy(layout, in_order, SizeOf(output->type));
  return {};
}

bool Move::Run(const vector::Workers& workers, char*) {
  copy_.Run(workers, inputs[0]->bytes, output->bytes);
  return true;
}

}  // namespace tflite_builder::delegate
