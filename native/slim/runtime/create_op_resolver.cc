// The resolver behind the C and Java APIs. Upstream's leaves XNNPACK linked and unused.
#include "tensorflow/lite/core/create_op_resolver.h"

#include <memory>

#include "tensorflow/lite/core/kernels/register.h"

std::unique_ptr<tflite::MutableOpResolver> tflite::CreateOpResolver() {
  return std::make_unique<ops::builtin::BuiltinOpResolver>();
}
