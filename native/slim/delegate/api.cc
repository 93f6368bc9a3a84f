// The functions of TensorFlow Lite's xnnpack_delegate.h, which programs and the bindings call.
#include "delegate/delegate.h"
#include "tensorflow/lite/kernels/cpu_backend_context.h"
#include "tensorflow/lite/minimal_logging.h"

using tflite_builder::delegate::Delegate;
using WeightsCache = TfLiteXNNPackDelegateWeightsCache;

namespace {

bool StartXnnpack() { return xnn_initialize(/*allocator=*/nullptr) == xnn_status_success; }

bool Finalize(WeightsCache* cache, xnn_weights_cache_finalization_kind kind) {
  return xnn_finalize_weights_cache(reinterpret_cast<xnn_weights_cache_t>(cache), kind) ==
         xnn_status_success;
}

}  // namespace

TfLiteXNNPackDelegateOptions TfLiteXNNPackDelegateOptionsDefault() {
  TfLiteXNNPackDelegateOptions options = {};
  options.flags = TFLITE_XNNPACK_DELEGATE_FLAG_QS8 | TFLITE_XNNPACK_DELEGATE_FLAG_QU8;
  return options;
}

TfLiteDelegate* TfLiteXNNPackDelegateCreate(const TfLiteXNNPackDelegateOptions* options) {
  return TfLiteXNNPackDelegateCreateWithThreadpool(options, nullptr);
}

TfLiteDelegate* TfLiteXNNPackDelegateCreateWithThreadpool(
    const TfLiteXNNPackDelegateOptions* options, TfLiteContext* context) {
  xnn_workspace_t workspace = nullptr;
  if (!StartXnnpack() || xnn_create_workspace(&workspace) != xnn_status_success) return nullptr;
  const pthreadpool_t pool =
      context ? tflite::CpuBackendContext::GetFromContext(context)->get_xnnpack_threadpool()
              : nullptr;
  TFLITE_LOG_PROD_ONCE(tflite::TFLITE_LOG_INFO,
                       "Created TensorFlow Lite XNNPACK delegate for CPU.");
  return (new Delegate(options ? *options : TfLiteXNNPackDelegateOptionsDefault(), workspace, pool))
      ->handle();
}

void* TfLiteXNNPackDelegateGetThreadPool(TfLiteDelegate* delegate) {
  return delegate ? Delegate::Of(delegate).pool() : nullptr;
}

int TfLiteXNNPackDelegateGetFlags(TfLiteDelegate* delegate) {
  return delegate ? Delegate::Of(delegate).options().flags : 0;
}

void TfLiteXNNPackDelegateDelete(TfLiteDelegate* delegate) {
  if (delegate) delete &Delegate::Of(delegate);
}

WeightsCache* TfLiteXNNPackDelegateWeightsCacheCreate() {
  xnn_weights_cache_t cache = nullptr;
  if (StartXnnpack()) xnn_create_weights_cache(&cache);
  return reinterpret_cast<WeightsCache*>(cache);
}

WeightsCache* TfLiteXNNPackDelegateWeightsCacheCreateWithSize(size_t size) {
  xnn_weights_cache_t cache = nullptr;
  if (StartXnnpack()) xnn_create_weights_cache_with_size(size, &cache);
  return reinterpret_cast<WeightsCache*>(cache);
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeSoft(WeightsCache* cache) {
  return Finalize(cache, xnn_weights_cache_finalization_kind_soft);
}

bool TfLiteXNNPackDelegateWeightsCacheFinalizeHard(WeightsCache* cache) {
  return Finalize(cache, xnn_weights_cache_finalization_kind_hard);
}

void TfLiteXNNPackDelegateWeightsCacheDelete(WeightsCache* cache) {
  if (cache) xnn_delete_weights_cache(reinterpret_cast<xnn_weights_cache_t>(cache));
}
