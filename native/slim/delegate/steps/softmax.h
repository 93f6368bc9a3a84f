// The softmax of each row of floats.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_SOFTMAX_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_SOFTMAX_H_

#include "delegate/operation.h"

namespace tflite_builder::delegate {

class Softmax : public Step {
 public:
  Softmax(Value* input, float scale, Value* output);

  bool Run(const vector::Workers& workers, char* scratch) override;

  const float scale;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_SOFTMAX_H_
