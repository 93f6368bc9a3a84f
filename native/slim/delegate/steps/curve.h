// Applies GELU or one of its kin to floats.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_CURVE_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_CURVE_H_

#include "delegate/operation.h"
#include "vector/activation.h"

namespace tflite_builder::delegate {

class Curve : public Step {
 public:
  Curve(vector::Activation curve, Value* input, Value* output);

  bool Run(const vector::Workers& workers, char* scratch) override;

  const vector::Activation curve;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_CURVE_H_
