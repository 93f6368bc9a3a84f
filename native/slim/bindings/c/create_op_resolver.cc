// The C and Java APIs get their resolver here. TensorFlow Lite's own version of this function would
// leave XNNPACK linked and unused.
#include "tensorflow/lite/core/create_op_resolver.h"

#include <memory>

#include "tensorflow/lite/core/kernels/register.h"

std::unique_ptr<tflite::MutableOpResolver> tflite::CreateOpResolver() {
  return std::make_unique<ops::builtin::BuiltinOpResolver>();
}
