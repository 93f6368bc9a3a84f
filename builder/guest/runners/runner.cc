// The runner for the C++ API. It uses the classes as TensorFlow's own examples do.
#include <memory>
#include <string>
#include <vector>

#include "results.h"
#include "tensorflow/lite/interpreter.h"
#include "tensorflow/lite/kernels/register.h"
#include "tensorflow/lite/model.h"

namespace {

class ErrorCollector : public tflite::ErrorReporter {
  int Report(const char* format, va_list arguments) override {
    AppendError(nullptr, format, arguments);
    return 0;
  }
};

// A call with no signature key goes to the first subgraph.
TfLiteStatus MakeCall(tflite::Interpreter& interpreter, FILE* calls, FILE* results) {
  const std::string key = ReadText(calls);
  auto* signature = key.empty() ? nullptr : interpreter.GetSignatureRunner(key.c_str());
  if (!key.empty() && !signature) return kTfLiteError;

  std::vector<Input> inputs(ReadNumber(calls));
  for (size_t i = 0; i < inputs.size(); ++i) {
    ReadInput(calls, &inputs[i]);
    const std::vector<int> shape(inputs[i].dims, inputs[i].dims + inputs[i].rank);
    TF_LITE_ENSURE_STATUS(signature ? signature->ResizeInputTensor(inputs[i].name, shape)
                                    : interpreter.ResizeInputTensor(interpreter.inputs()[i], shape));
  }
  TF_LITE_ENSURE_STATUS(signature ? signature->AllocateTensors() : interpreter.AllocateTensors());
  for (size_t i = 0; i < inputs.size(); ++i) {
    auto* tensor = signature ? signature->input_tensor(inputs[i].name) : interpreter.input_tensor(i);
    TF_LITE_ENSURE_STATUS(FillTensor(tensor, &inputs[i]));
  }
  TF_LITE_ENSURE_STATUS(signature ? signature->Invoke() : interpreter.Invoke());

  const uint32_t outputs = ReadNumber(calls);
  WriteNumber(results, outputs);
  for (uint32_t i = 0; i < outputs; ++i) {
    const char* name = ReadText(calls);
    WriteTensor(results, name, signature ? signature->output_tensor(name) : interpreter.output_tensor(i));
  }
  return kTfLiteOk;
}

}  // namespace

static TfLiteStatus RunModel(const char* path, FILE* calls, FILE* results) {
  ErrorCollector errors;
  const auto model = tflite::FlatBufferModel::BuildFromFile(path, &errors);
  if (!model) return kTfLiteError;
  const tflite::ops::builtin::BuiltinOpResolver resolver;
  std::unique_ptr<tflite::Interpreter> interpreter;
  TF_LITE_ENSURE_STATUS(tflite::InterpreterBuilder(*model, resolver)(&interpreter));

  const uint32_t count = ReadNumber(calls);
  WriteNumber(results, kUnknown);
  WriteNumber(results, count);
  for (uint32_t i = 0; i < count; ++i) TF_LITE_ENSURE_STATUS(MakeCall(*interpreter, calls, results));
  return kTfLiteOk;
}
