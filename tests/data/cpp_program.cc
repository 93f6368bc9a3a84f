// Uses the parts of the C++ API that the proof's runner does not: cpp_program MODEL
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "flatbuffers/flexbuffers.h"
#include "tensorflow/lite/delegates/external/external_delegate.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"
#include "tensorflow/lite/optional_debug_tools.h"
#include "tensorflow/lite/profiling/profiler.h"
#include "tensorflow/lite/string_util.h"
#include "tensorflow/lite/version.h"

int main(int argc, char** argv) {
  const auto model = tflite::FlatBufferModel::VerifyAndBuildFromFile(argv[1]);
  const tflite::ops::builtin::BuiltinOpResolverWithoutDefaultDelegates resolver;
  std::unique_ptr<tflite::Interpreter> interpreter;
  if (tflite::InterpreterBuilder(*model, resolver)(&interpreter, 2) != kTfLiteOk) return 1;

  tflite::profiling::BufferedProfiler profiler(100);
  interpreter->SetProfiler(&profiler);
  auto options = TfLiteXNNPackDelegateOptionsDefault();
  tflite::Interpreter::TfLiteDelegatePtr xnnpack(TfLiteXNNPackDelegateCreate(&options),
                                                 TfLiteXNNPackDelegateDelete);
  if (interpreter->ModifyGraphWithDelegate(std::move(xnnpack)) != kTfLiteOk) return 1;
  if (interpreter->AllocateTensors() != kTfLiteOk) return 1;
  profiler.StartProfiling();
  if (interpreter->Invoke() != kTfLiteOk || profiler.GetProfileEvents().empty()) return 1;
  tflite::PrintInterpreterState(interpreter.get());

  auto external = TfLiteExternalDelegateOptionsDefault("libvx_delegate.so");
  if (TfLiteExternalDelegateOptionsInsert(&external, "key", "value") != kTfLiteOk) return 1;
  if (resolver.FindOp(tflite::BuiltinOperator_FLOOR, 1)) return 1;

  // The library's own copy of the C++ library must not get in the way of the program's.
  try {
    throw std::runtime_error(TFLITE_VERSION_STRING);
  } catch (const std::exception& error) {
    std::printf("caught %s\n", error.what());
  }
}
