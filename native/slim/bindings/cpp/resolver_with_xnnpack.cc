#include "tensorflow/lite/core/kernels/register.h"

// BuiltinOpResolver already applies XNNPACK to every type, if the runtime has it.
tflite::ops::builtin::BuiltinOpResolverWithXNNPACK::BuiltinOpResolverWithXNNPACK(bool) {}
