// Gives the output values of the input, which it finds by a layout.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_MOVE_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_MOVE_H_

#include "delegate/operation.h"
#include "delegate/steps/strided_copy.h"

namespace tflite_builder::delegate {

class Move : public Step {
 public:
  Move(Value* input, const Layout& layout, Value* output);

  bool only_reshapes() const {
    return layout.is_one_run() && output->count() == inputs[0]->count();
  }

  // Lets the output lie within the input, if it can. The step is then not needed.
  bool TryToAlias() {
    if (!layout.is_one_run() || output->tensor != kTfLiteOptionalTensor) return false;
    Value* input = inputs[0];
    output->whole = input->whole ? input->whole : input;
    output->offset = (input->whole ? input->offset : 0) + layout.offset * SizeOf(input->type);
    return true;
  }

  Needs Plan() override;
  bool Run(const vector::Workers& workers, char* scratch) override;

  Layout layout;  // This always has the fewest digits.

 private:
  StridedCopy copy_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_MOVE_H_
