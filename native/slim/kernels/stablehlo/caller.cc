#include "kernels/stablehlo/caller.h"

#include <memory>

#include "kernels/support/tensors.h"
#include "runtime/forms.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

// Each level takes room on the stack of the program's thread.
constexpr int kMostLevels = 64;

const std::vector<std::unique_ptr<tflite::Subgraph>>& SubgraphsOf(Node node) {
  return *static_cast<tflite::Subgraph*>(node.context()->impl_)->GetSubgraphs();
}

std::vector<int32_t> CalleesOf(const TfLiteNode& node, const TfLiteRegistration& registration) {
  const Node view(nullptr, const_cast<TfLiteNode*>(&node));
  switch (registration.builtin_code) {
    case kTfLiteBuiltinIf:
      if (!node.builtin_data) return {};
      return {view.options<TfLiteIfParams>().then_subgraph_index,
              view.options<TfLiteIfParams>().else_subgraph_index};
    case kTfLiteBuiltinWhile:
      if (!node.builtin_data) return {};
      return {view.options<TfLiteWhileParams>().cond_subgraph_index,
              view.options<TfLiteWhileParams>().body_subgraph_index};
    case kTfLiteBuiltinCallOnce:
      if (!node.builtin_data) return {};
      return {view.options<TfLiteCallOnceParams>().init_subgraph_index};
    case kStablehloScatter:
    case kStablehloReduceWindow:
    case kStablehloComposite:
    case kStablehloCase:
      if (!IsOurKernel(registration) || IsRefused(registration) || !node.user_data) return {};
      return static_cast<const Caller*>(static_cast<const Kernel*>(node.user_data))->callees();
    default:
      return {};
  }
}

}  // namespace

bool IsRefused(const TfLiteRegistration& registration) {
  return registration.init == NoKernelYet()->init;
}

TfLiteStatus Caller::CheckCallees(Node node) const {
  const auto& subgraphs = SubgraphsOf(node);
  const int count = subgraphs.size();
  REQUIRE(node, !callees_.empty(), "The model is damaged: this node names no subgraph to run.");

  // A level has the subgraphs that are so many calls away. With a cycle, no level is ever empty.
  std::vector<int32_t> level = callees_;
  for (int depth = 0; !level.empty(); ++depth) {
    REQUIRE(node, depth < kMostLevels,
            "This node's subgraphs call themselves, or are nested more than %d deep.", kMostLevels);
    std::vector<int32_t> next_level;
    std::vector<char> seen(count, false);
    for (const int32_t index : level) {
      REQUIRE(node, 0 < index && index < count,
              "The model is damaged: it calls subgraph %d, which is missing or is the main one.",
              index);
      if (std::exchange(seen[index], true)) continue;
      for (const auto& [inner, registration] : subgraphs[index]->nodes_and_registration()) {
        for (const int32_t called : CalleesOf(inner, registration)) next_level.push_back(called);
      }
    }
    level = std::move(next_level);
  }
  return kTfLiteOk;
}

tflite::Subgraph& Caller::callee(Node node, int position) const {
  return *SubgraphsOf(node)[callees_[position]];
}

}  // namespace tflite_builder::kernels
