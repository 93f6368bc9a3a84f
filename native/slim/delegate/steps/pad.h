// Surrounds a tensor with one value.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_PAD_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_PAD_H_

#include "delegate/operation.h"
#include "delegate/steps/strided_copy.h"

namespace tflite_builder::delegate {

class Pad : public Step {
 public:
  // The filler's low bytes are the value as it is stored.
  Pad(Value* input, Shape before, uint64_t filler, Value* output);

  int after(int axis) const { return output->shape[axis] - inputs[0]->shape[axis] - before[axis]; }
  bool Pads(int axis) const { return output->shape[axis] != inputs[0]->shape[axis]; }
  bool FillsWith(float real) const;

  Needs Plan() override;
  bool Run(const vector::Workers& workers, char* scratch) override;

  const Shape before;

 private:
  const uint64_t filler_;
  StridedCopy copy_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_PAD_H_
