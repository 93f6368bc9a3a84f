#include "delegate/steps/softmax.h"

#include "vector/rows.h"

namespace tflite_builder::delegate {

Softmax::Softmax(Value* input, float scale, Value* output)
    : Step("Softmax", {input}, output), scale(scale) {
  kind = Kind::kSoftmax;
}

bool Softmax::Run(const vector::Workers& workers, char*) {
  const auto softmax = FOR_THIS_PROCESSOR(vector::Softmax);
  const int64_t width = output->width();
  workers.Share(output->count() / width, 2 * width, [&](vector::Range rows, char*) {
    for (int64_t first = rows.first * width; first < rows.end * width; first += width) {
      softmax(inputs[0]->values<float>() + first, width, scale, /*mask=*/nullptr,
              output->values<float>() + first);
    }
  });
  return true;
}

}  // namespace tflite_builder::delegate
