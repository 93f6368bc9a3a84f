// Layer normalisation or RMS normalisation of each row of floats.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_NORMALIZATION_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_NORMALIZATION_H_

#include "delegate/operation.h"

namespace tflite_builder::delegate {

class Normalization : public Step {
 public:
  // The gains and the offsets have a value for each column, and may be null.
  enum Input { kRows, kGains, kOffsets };

  Normalization(std::initializer_list<Value*> inputs, int width, bool centres, float epsilon,
                Value* output);

  bool Run(const vector::Workers& workers, char* scratch) override;

  const int width;

 private:
  const bool centres_;
  const float epsilon_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_NORMALIZATION_H_
