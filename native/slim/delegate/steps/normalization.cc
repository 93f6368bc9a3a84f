#include "delegate/steps/normalization.h"

#include "vector/rows.h"

namespace tflite_builder::delegate {

Normalization::Normalization(std::initializer_list<Value*> inputs, int width, bool centres,
                             float epsilon, Value* output)
    : Step(centres ? "Layer normalisation" : "RMS normalisation", inputs, output),
      width(width),
      centres_(centres),
      epsilon_(epsilon) {
  kind = Kind::kNormalization;
}

bool Normalization::Run(const vector::Workers& workers, char*) {
  vector::Normalization normalization = {inputs[kRows]->values<float>(), output->values<float>(),
                                         width, centres_, epsilon_};
  if (inputs[kGains]) normalization.gains = inputs[kGains]->values<float>();
  if (inputs[kOffsets]) normalization.offsets = inputs[kOffsets]->values<float>();
  workers.Share(output->count() / width, width, [&](vector::Range rows, char*) {
    FOR_THIS_PROCESSOR(vector::Normalize)(normalization, rows);
  });
  return true;
}

}  // namespace tflite_builder::delegate
