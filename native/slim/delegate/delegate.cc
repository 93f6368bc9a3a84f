#include "delegate/delegate.h"

#include <algorithm>
#include <string_view>

#include "delegate/reader.h"
#include "delegate/selected.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/core/subgraph.h"
#include "tensorflow/lite/minimal_logging.h"
#include "tensorflow/lite/util.h"

namespace tflite_builder::delegate {
namespace {

using tflite::Subgraph;

// Programs and profiles know the delegate by the name and version of TensorFlow Lite's own.
constexpr char kName[] = "TfLiteXNNPackDelegate";
constexpr int kVersion = 2;

// The metadata lists the types that the model may compute in, and then the one that it may sum in.
bool AllowsHalfPrecision(const TfLiteContext& context) {
  const char* text = nullptr;
  std::size_t size = 0;
  if (context.GetModelMetadata(&context, "reduced_precision_support", &text, &size) != kTfLiteOk)
    return false;
  const std::string_view types(text, size);
  return types == "fp16accfp16" || types == "fp16bf16accfp16" || types == "bf16fp16accfp16";
}

bool HasSparseWeights(const Subgraph& subgraph) {
  for (const auto& [node, registration] : subgraph.nodes_and_registration()) {
    if (registration.builtin_code == kTfLiteBuiltinDensify) return true;
  }
  return false;
}

std::vector<int> NodesToTake(Subgraph& subgraph, const Settings& settings) {
  Graph trial;
  Reader reader(subgraph, trial, settings);
  const std::vector<int>& plan = subgraph.execution_plan();
  std::vector<int> taken;
  for (const int index : plan) {
    const std::size_t inlined_before = reader.inlined_subgraphs.size();
    if (reader.Read(index)) {
      taken.push_back(index);
    } else {
      reader.inlined_subgraphs.resize(inlined_before);
    }
  }
  for (const int inlined : reader.inlined_subgraphs)
    subgraph.MarkSubgraphAsDelegationSkippable(inlined);

  // A node that unpacks a constant must still run if anything but the delegate reads its output.
  std::vector<char> is_needed(subgraph.tensors_size());
  for (const int tensor : subgraph.outputs()) {
    if (tensor >= 0) is_needed[tensor] = true;
  }
  std::size_t unseen = taken.size();
  for (auto index = plan.rbegin(); index != plan.rend(); ++index) {
    const TfLiteNode& node = subgraph.node_and_registration(*index)->first;
    if (unseen > 0 && taken[unseen - 1] == *index) {
      --unseen;
      if (!reader.Unpacks(*index) || !is_needed[node.outputs->data[0]]) continue;
      taken.erase(taken.begin() + unseen);
    }
    for (const int tensor : tflite::TfLiteIntArrayView(node.inputs)) {
      if (tensor >= 0) is_needed[tensor] = true;
    }
  }
  return taken;
}

}  // namespace

Delegate::Delegate(const TfLiteXNNPackDelegateOptions& options, xnn_workspace_t workspace,
                   pthreadpool_t borrowed_pool)
    : options_(options), workspace_(workspace) {
  handle_.data_ = this;
  handle_.Prepare = TakeNodes;
  handle_.flags = kTfLiteDelegateFlagsPerOperatorProfiling;
  if (!borrowed_pool && options.num_threads > 1)
    own_pool_ = pthreadpool_create(options.num_threads);
  workshop_.workers.Use(borrowed_pool ? borrowed_pool : own_pool_);
}

Delegate::~Delegate() {
  xnn_release_workspace(workspace_);
  pthreadpool_destroy(own_pool_);
}

Settings Delegate::SettingsFor(const TfLiteContext& context) const {
  Settings settings;
  if (!(options_.flags & TFLITE_XNNPACK_DELEGATE_FLAG_QS8)) settings.refused_arithmetic |= kInt8;
  if (!(options_.flags & TFLITE_XNNPACK_DELEGATE_FLAG_QU8)) settings.refused_arithmetic |= kUint8;
  settings.weights_cache = reinterpret_cast<xnn_weights_cache_t>(options_.weights_cache);
  settings.workspace = workspace_;
  settings.pool = pool();

  uint32_t modes = 0;
  if (options_.flags & TFLITE_XNNPACK_DELEGATE_FLAG_FORCE_FP16)
    modes |= XNN_FLAG_FORCE_FP16_INFERENCE;
  if (AllowsHalfPrecision(context)) modes |= XNN_FLAG_HINT_FP16_INFERENCE;
  if (HasSparseWeights(*static_cast<const Subgraph*>(context.impl_)))
    modes |= XNN_FLAG_HINT_SPARSE_INFERENCE;
  modes &= kLinkedXnnpackModes;

  // XNNPACK ignores both hints on the processors that have our own products.
  settings.uses_own_products = kHasOwnProducts &&
                               vector::BestInstructionSet() != vector::kBaseline &&
                               !settings.weights_cache && !(modes & XNN_FLAG_FORCE_FP16_INFERENCE);
  if (!settings.uses_own_products) settings.xnnpack_modes = modes;
  return settings;
}

TfLiteStatus Delegate::TakeNodes(TfLiteContext* context, TfLiteDelegate* handle) {
  TfLiteRegistration registration = {};
  registration.custom_name = kName;
  registration.version = kVersion;
  registration.init = NewPartition;
  registration.free = [](TfLiteContext*, void* partition) {
    delete static_cast<Partition*>(partition);
  };
  registration.prepare = [](TfLiteContext*, TfLiteNode* node) {
    return node->user_data ? kTfLiteOk : kTfLiteError;
  };
  registration.invoke = [](TfLiteContext* context, TfLiteNode* node) {
    return static_cast<Partition*>(node->user_data)->Run(*context);
  };

  Subgraph& subgraph = *static_cast<Subgraph*>(context->impl_);
  const auto taken =
      tflite::BuildTfLiteArray(NodesToTake(subgraph, Of(handle).SettingsFor(*context)));
  return context->ReplaceNodeSubsetsWithDelegateKernels(context, registration, taken.get(), handle);
}

void* Delegate::NewPartition(TfLiteContext* context, const char* nodes, std::size_t) {
  const auto& parameters = *reinterpret_cast<const TfLiteDelegateParams*>(nodes);
  Delegate& delegate = Of(parameters.delegate);
  auto partition = std::make_unique<Partition>(delegate.SettingsFor(*context), delegate.workshop_);
  if (partition->Build(*context, parameters)) return partition.release();
  TFLITE_LOG_PROD(tflite::TFLITE_LOG_WARNING,
                  "XNNPACK could not prepare this model, so it will run slowly.");
  return nullptr;
}

}  // namespace tflite_builder::delegate
