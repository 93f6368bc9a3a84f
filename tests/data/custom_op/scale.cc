// A custom op that multiplies its input by a constant.
#include "scale.h"

#include "tensorflow/lite/kernels/kernel_util.h"

namespace example {

TfLiteRegistration* RegisterScale() {
  static TfLiteRegistration registration = {
      /*init=*/nullptr,
      /*free=*/nullptr,
      /*prepare=*/
      [](TfLiteContext* context, TfLiteNode* node) {
        return context->ResizeTensor(context, tflite::GetOutput(context, node, 0),
                                     TfLiteIntArrayCopy(tflite::GetInput(context, node, 0)->dims));
      },
      /*invoke=*/
      [](TfLiteContext* context, TfLiteNode* node) {
        const TfLiteTensor* input = tflite::GetInput(context, node, 0);
        TfLiteTensor* output = tflite::GetOutput(context, node, 0);
        for (int i = 0; i < tflite::NumElements(input); ++i) {
          output->data.f[i] = kFactor * input->data.f[i];
        }
        return kTfLiteOk;
      },
  };
  return &registration;
}

}  // namespace example
