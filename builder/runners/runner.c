// The runner for the C API, on Linux and Android. guest/wire.py describes its arguments and files.
// It is a short-lived process on a little-endian machine, so it frees little and swaps no bytes.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/c/c_api_experimental.h"
#include "tensorflow/lite/c/common.h"

enum { kNotApplied, kApplied, kUnknown };
enum { kMaxRank = 16 };

typedef struct {
  char* name;
  char* type;
  int rank;
  int dims[kMaxRank];
  uint32_t size;
  char* data;
} Input;

static char message[4096];
static uint32_t xnnpack = kUnknown;

static void Report(void* unused, const char* format, va_list arguments) {
  const size_t length = strlen(message);
  vsnprintf(message + length, sizeof message - length, format, arguments);
}

#if __has_include("tensorflow/lite/profiling/telemetry/c/profiler.h")
#include "tensorflow/lite/profiling/telemetry/c/profiler.h"

typedef TfLiteTelemetryProfilerStruct Profiler;
static void OnEvent(Profiler* self, const char* name, uint64_t status) {}
static void OnOpEvent(Profiler* self, const char* name, int64_t op, int64_t graph, uint64_t status) {}
static void OnSettings(Profiler* self, const char* name, const TfLiteTelemetrySettings* settings) {}
static void OnEnd(Profiler* self, uint32_t handle) {}
static void OnTimed(Profiler* self, const char* name, uint64_t time, int64_t op, int64_t graph) {}
static uint32_t OnBegin(Profiler* self, const char* name, int64_t op, int64_t graph) {
  if (name && strstr(name, "XNNPack")) xnnpack = kApplied;
  return 1;
}

static void WatchForXnnpack(TfLiteInterpreterOptions* options) {
  static Profiler profiler = {NULL, OnEvent, OnOpEvent, OnSettings, OnBegin, OnEnd, OnTimed};
  xnnpack = kNotApplied;
  TfLiteInterpreterOptionsSetTelemetryProfiler(options, &profiler);
}
#else
static void WatchForXnnpack(TfLiteInterpreterOptions* options) {}
#endif

static uint32_t ReadNumber(FILE* file) {
  uint32_t number;
  if (fread(&number, sizeof number, 1, file) != 1) abort();
  return number;
}

static char* ReadBytes(FILE* file, uint32_t size) {
  char* bytes = calloc((size_t)size + 1, 1);
  if (!bytes || fread(bytes, 1, size, file) != size) abort();
  return bytes;
}

static char* ReadText(FILE* file) { return ReadBytes(file, ReadNumber(file)); }

static void ReadInput(FILE* file, Input* input) {
  input->name = ReadText(file);
  input->type = ReadText(file);
  if ((input->rank = ReadNumber(file)) > kMaxRank) abort();
  for (int i = 0; i < input->rank; ++i) input->dims[i] = ReadNumber(file);
  input->size = ReadNumber(file);
  input->data = ReadBytes(file, input->size);
}

static void WriteNumber(FILE* file, uint32_t number) { fwrite(&number, sizeof number, 1, file); }

static void WriteBytes(FILE* file, const void* bytes, size_t size) {
  WriteNumber(file, size);
  if (size) fwrite(bytes, 1, size, file);
}

static void WriteTensor(FILE* file, const char* name, const TfLiteTensor* tensor) {
  // By TfLiteType, as NumPy names them.
  static const char* const kTypes[] = {
      "",        "float32", "int32",      "uint8",  "int64", "string", "bool",   "int16", "complex64",
      "int8",    "float16", "float64", "complex128", "uint64", "",     "",       "uint32", "uint16", ""};
  const char* type = kTypes[TfLiteTensorType(tensor)];
  WriteBytes(file, name, strlen(name));
  WriteBytes(file, type, strlen(type));
  WriteNumber(file, TfLiteTensorNumDims(tensor));
  for (int i = 0; i < TfLiteTensorNumDims(tensor); ++i) WriteNumber(file, TfLiteTensorDim(tensor, i));
  WriteBytes(file, TfLiteTensorData(tensor), TfLiteTensorByteSize(tensor));
}

static TfLiteStatus Fill(TfLiteTensor* tensor, const Input* input) {
  if (TfLiteTensorType(tensor) == kTfLiteString) {
    // The C API has no call for strings. They own their memory, which the runtime frees.
    free(tensor->data.raw);
    tensor->data.raw = malloc(tensor->bytes = input->size);
  }
  return TfLiteTensorCopyFromBuffer(tensor, input->data, input->size);
}

static TfLiteStatus MakeCall(TfLiteInterpreter* interpreter, FILE* calls, FILE* results) {
  const char* key = ReadText(calls);
  TfLiteSignatureRunner* signature = *key ? TfLiteInterpreterGetSignatureRunner(interpreter, key) : NULL;
  if (*key && !signature) return kTfLiteError;

  const uint32_t count = ReadNumber(calls);
  Input* inputs = calloc(count + 1, sizeof *inputs);
  for (uint32_t i = 0; i < count; ++i) {
    Input* input = &inputs[i];
    ReadInput(calls, input);
    TF_LITE_ENSURE_STATUS(
        signature ? TfLiteSignatureRunnerResizeInputTensor(signature, input->name, input->dims, input->rank)
                  : TfLiteInterpreterResizeInputTensor(interpreter, i, input->dims, input->rank));
  }
  TF_LITE_ENSURE_STATUS(signature ? TfLiteSignatureRunnerAllocateTensors(signature)
                                  : TfLiteInterpreterAllocateTensors(interpreter));
  for (uint32_t i = 0; i < count; ++i) {
    TF_LITE_ENSURE_STATUS(Fill(signature ? TfLiteSignatureRunnerGetInputTensor(signature, inputs[i].name)
                                         : TfLiteInterpreterGetInputTensor(interpreter, i),
                               &inputs[i]));
    free(inputs[i].data);
  }
  TF_LITE_ENSURE_STATUS(signature ? TfLiteSignatureRunnerInvoke(signature)
                                  : TfLiteInterpreterInvoke(interpreter));

  const uint32_t outputs = ReadNumber(calls);
  WriteNumber(results, outputs);
  for (uint32_t i = 0; i < outputs; ++i) {
    const char* name = ReadText(calls);
    WriteTensor(results, name,
                signature ? TfLiteSignatureRunnerGetOutputTensor(signature, name)
                          : TfLiteInterpreterGetOutputTensor(interpreter, i));
  }
  return kTfLiteOk;
}

static TfLiteStatus RunModel(const char* path, FILE* calls, FILE* results) {
  TfLiteModel* model = TfLiteModelCreateFromFile(path);
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsSetErrorReporter(options, Report, NULL);
  WatchForXnnpack(options);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  if (!interpreter) return kTfLiteError;

  const uint32_t count = ReadNumber(calls);
  WriteNumber(results, kUnknown);
  WriteNumber(results, count);
  TfLiteStatus status = kTfLiteOk;
  for (uint32_t i = 0; i < count && status == kTfLiteOk; ++i) status = MakeCall(interpreter, calls, results);
  rewind(results);
  WriteNumber(results, xnnpack);

  TfLiteInterpreterDelete(interpreter);
  TfLiteInterpreterOptionsDelete(options);
  TfLiteModelDelete(model);
  return status;
}

int main(int argc, char** argv) {
  for (int i = 1; i + 2 < argc; i += 3) {
    // Written under another name, so that a crash leaves no half of a result.
    char draft[4096], refusal[4096];
    snprintf(draft, sizeof draft, "%s-draft", argv[i + 2]);
    snprintf(refusal, sizeof refusal, "%s.error", argv[i + 2]);
    FILE* calls = fopen(argv[i + 1], "rb");
    FILE* results = fopen(draft, "wb");
    if (!calls || !results) return perror("fopen"), 1;

    message[0] = '\0';
    const int succeeded = RunModel(argv[i], calls, results) == kTfLiteOk;
    if (!succeeded) fputs(message, results = freopen(draft, "w", results));
    fclose(calls);
    if (fclose(results) || rename(draft, succeeded ? argv[i + 2] : refusal)) return perror(draft), 1;
  }
  return 0;
}
