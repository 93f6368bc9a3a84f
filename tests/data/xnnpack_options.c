// Runs a model of one float input through the delegate's own API: xnnpack_options MODEL.
// For each way to use that API, it prints a name and the sum of the first output.
#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/lite/c/c_api.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

#define REQUIRE(condition) ((condition) || (printf("failed: %s\n", #condition), exit(1), 0))

static TfLiteModel* model;

static TfLiteInterpreter* Create(TfLiteDelegate* delegate) {
  TfLiteInterpreterOptions* options = TfLiteInterpreterOptionsCreate();
  if (delegate) TfLiteInterpreterOptionsAddDelegate(options, delegate);
  TfLiteInterpreter* interpreter = TfLiteInterpreterCreate(model, options);
  REQUIRE(interpreter && TfLiteInterpreterAllocateTensors(interpreter) == kTfLiteOk);
  TfLiteInterpreterOptionsDelete(options);
  return interpreter;
}

static void Run(const char* name, TfLiteInterpreter* interpreter) {
  TfLiteTensor* input = TfLiteInterpreterGetInputTensor(interpreter, 0);
  float* values = TfLiteTensorData(input);
  for (size_t i = 0; i < TfLiteTensorByteSize(input) / sizeof(float); ++i) values[i] = i % 7 / 7.0f;
  REQUIRE(TfLiteInterpreterInvoke(interpreter) == kTfLiteOk);

  const TfLiteTensor* output = TfLiteInterpreterGetOutputTensor(interpreter, 0);
  const float* results = TfLiteTensorData(output);
  double sum = 0;
  for (size_t i = 0; i < TfLiteTensorByteSize(output) / sizeof(float); ++i) sum += results[i];
  printf("%s %.9g\n", name, sum);
  TfLiteInterpreterDelete(interpreter);
}

static void RunWith(const char* name, TfLiteXNNPackDelegateOptions options) {
  TfLiteDelegate* delegate = TfLiteXNNPackDelegateCreate(&options);
  REQUIRE(TfLiteXNNPackDelegateGetFlags(delegate) == (int)options.flags);
  REQUIRE((TfLiteXNNPackDelegateGetThreadPool(delegate) != NULL) == (options.num_threads > 1));
  Run(name, Create(delegate));
  TfLiteXNNPackDelegateDelete(delegate);
}

// The second interpreter can be made after the cache is finalised only if it finds its weights there.
static void RunWithCache(void) {
  TfLiteXNNPackDelegateOptions options = TfLiteXNNPackDelegateOptionsDefault();
  options.weights_cache = TfLiteXNNPackDelegateWeightsCacheCreate();
  TfLiteDelegate* delegates[] = {TfLiteXNNPackDelegateCreate(&options), TfLiteXNNPackDelegateCreate(&options)};
  TfLiteInterpreter* first = Create(delegates[0]);
  REQUIRE(TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(options.weights_cache));
  Run("cached_again", Create(delegates[1]));
  Run("cached", first);
  TfLiteXNNPackDelegateDelete(delegates[0]);
  TfLiteXNNPackDelegateDelete(delegates[1]);
  TfLiteXNNPackDelegateWeightsCacheDelete(options.weights_cache);
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2 && (model = TfLiteModelCreateFromFile(argv[1])));
  Run("default", Create(NULL));
  RunWith("threads", (TfLiteXNNPackDelegateOptions){.num_threads = 3, .handle_variable_ops = true});
  RunWith("half", (TfLiteXNNPackDelegateOptions){.flags = TFLITE_XNNPACK_DELEGATE_FLAG_FORCE_FP16});
  RunWithCache();
  return 0;
}
