// Our XNNPACK delegate. It takes the nodes that it can run, and gives each run of them a Partition.
#ifndef TFLITE_BUILDER_DELEGATE_DELEGATE_H_
#define TFLITE_BUILDER_DELEGATE_DELEGATE_H_

#include "delegate/partition.h"
#include "tensorflow/lite/delegates/xnnpack/xnnpack_delegate.h"

namespace tflite_builder::delegate {

class Delegate {
 public:
  // It owns the workspace. Without a pool to borrow, it makes one for the options' threads.
  Delegate(const TfLiteXNNPackDelegateOptions& options, xnn_workspace_t workspace,
           pthreadpool_t borrowed_pool);
  ~Delegate();

  static Delegate& Of(const TfLiteDelegate* handle) {
    return *static_cast<Delegate*>(handle->data_);
  }

  TfLiteDelegate* handle() { return &handle_; }
  const TfLiteXNNPackDelegateOptions& options() const { return options_; }
  pthreadpool_t pool() const { return workshop_.workers.pool(); }

 private:
  static TfLiteStatus TakeNodes(TfLiteContext* context, TfLiteDelegate* handle);
  static void* NewPartition(TfLiteContext* context, const char* nodes, std::size_t);

  Settings SettingsFor(const TfLiteContext& context) const;

  TfLiteDelegate handle_ = {};
  const TfLiteXNNPackDelegateOptions options_;
  const xnn_workspace_t workspace_;
  pthreadpool_t own_pool_ = nullptr;
  Workshop workshop_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_DELEGATE_H_
