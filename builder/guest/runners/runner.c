// The runner for the C API, on Linux and Android.
#include "results.h"

static uint32_t xnnpack = kUnknown;

// An artifact's headers may lack the profiler. Then the use of XNNPACK stays unknown.
#if __has_include("tensorflow/lite/profiling/telemetry/c/profiler.h")
#include "tensorflow/lite/profiling/telemetry/c/profiler.h"

typedef TfLiteTelemetryProfilerStruct Profiler;
static void OnEvent(Profiler* self, const char* name, uint64_t status) {}
static void OnOpEvent(Profiler* self, const char* name, int64_t op, int64_t graph, uint64_t status) {}
static void OnSettings(Profiler* self, const char* name, const TfLiteTelemetrySettings* settings) {}
static void OnEnd(Profiler* self, uint32_t handle) {}
static uint32_t OnBegin(Profiler* self, const char* name, int64_t op, int64_t graph) { return 1; }
// Only a delegate reports times that it took itself.
static void OnTimed(Profiler* self, const char* name, uint64_t time, int64_t op, int64_t graph) { xnnpack = kApplied; }

static void WatchForXnnpack(TfLiteInterpreterOptions* options) {
  static Profiler profiler = {NULL, OnEvent, OnOpEvent, OnSettings, OnBegin, OnEnd, OnTimed};
  xnnpack = kNotApplied;
  TfLiteInterpreterOptionsSetTelemetryProfiler(options, &profiler);
}
#else
static void WatchForXnnpack(TfLiteInterpreterOptions* options) {}
#endif

static TfLiteStatus MakeCall(TfLiteInterpreter* interpreter, FILE* calls, FILE* results) {
  TfLiteSignatureRunner* signature;
  TF_LITE_ENSURE_STATUS(PrepareCall(interpreter, calls, &signature));
  TF_LITE_ENSURE_STATUS(Invoke(interpreter, signature));

  const uint32_t outputs = ReadNumber(calls);
  WriteNumber(results, outputs);
  for (uint32_t i = 0; i < outputs; ++i) {
    const char* name = ReadText(calls);
    const TfLiteTensor* tensor = signature ? TfLiteSignatureRunnerGetOutputTensor(signature, name)
                                           : TfLiteInterpreterGetOutputTensor(interpreter, i);
    WriteTensor(results, name, tensor);
  }
  return kTfLiteOk;
}

static TfLiteStatus RunModel(const char* path, FILE* calls, FILE* results) {
  TfLiteModel* model = TfLiteModelCreateFromFile(path);
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  TfLiteInterpreterOptionsSetErrorReporter(options, AppendError, NULL);
  WatchForXnnpack(options);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  if (!interpreter) return kTfLiteError;

  const uint32_t count = ReadNumber(calls);
  WriteNumber(results, kUnknown);  // This holds the place until the calls have shown the answer.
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
