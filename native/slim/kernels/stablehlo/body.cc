#include "kernels/stablehlo/body.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "kernels/stablehlo/caller.h"
#include "kernels/stablehlo/operations.h"
#include "kernels/support/tensors.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

template <typename Options>
bool HasActivation(const TfLiteNode& node) {
  return node.builtin_data &&
         static_cast<const Options*>(node.builtin_data)->activation != kTfLiteActNone;
}

// All of these give the same result whichever value comes first.
std::optional<Operation> OperationOf(const TfLiteNode& node, int op) {
  if (op == kTfLiteBuiltinAdd && HasActivation<TfLiteAddParams>(node)) return std::nullopt;
  if (op == kTfLiteBuiltinMul && HasActivation<TfLiteMulParams>(node)) return std::nullopt;
  if (op == kTfLiteBuiltinAdd || op == kStablehloAdd) return Operation::kAdd;
  if (op == kTfLiteBuiltinMul || op == kStablehloMultiply) return Operation::kMultiply;
  if (op == kTfLiteBuiltinMinimum || op == kStablehloMinimum) return Operation::kMinimum;
  if (op == kTfLiteBuiltinMaximum || op == kStablehloMaximum) return Operation::kMaximum;
  if (op == kTfLiteBuiltinLogicalAnd) return Operation::kAll;
  if (op == kTfLiteBuiltinLogicalOr) return Operation::kAny;
  if (op == kStablehloAnd) return Operation::kBitwiseAnd;
  return std::nullopt;
}

// Returns the operation of a body that does nothing but apply it to the two stored values.
std::optional<Operation> SoleOperation(const tflite::Subgraph& body) {
  // A delegate adds nodes of its own after the model's.
  const auto& nodes = body.nodes_and_registration();
  if (nodes.empty() || (nodes.size() > 1 && !nodes[1].first.delegate)) return std::nullopt;
  const auto& [node, registration] = nodes[0];
  const TfLiteTensor& result = *body.tensor(body.outputs()[0]);
  if (IsRefused(registration) || result.type == kTfLiteComplex64 ||
      result.type == kTfLiteComplex128) {
    return std::nullopt;
  }

  const bool takes_both = node.inputs->size == 2 &&
                          std::is_permutation(node.inputs->data, node.inputs->data + 2,
                                              body.inputs().begin());
  const bool gives_result = node.outputs->size == 1 && node.outputs->data[0] == body.outputs()[0];
  if (!takes_both || !gives_result) return std::nullopt;

  const std::optional<Operation> operation = OperationOf(node, registration.builtin_code);
  const bool compares = operation == Operation::kMinimum || operation == Operation::kMaximum;
  for (const int index : body.inputs()) {
    const TfLiteTensor& input = *body.tensor(index);
    const bool is_scaled = IsQuantized(input) || IsQuantized(result);
    if (is_scaled && !(compares && QuantizedAlike(input, result))) return std::nullopt;
  }
  return operation;
}

// IF and WHILE lend their own memory to a subgraph's tensors, and it may be gone by now.
bool HoldsOneValue(const TfLiteTensor& tensor) {
  return tensor.data.raw && tensor.bytes == ValueSize(tensor.type) &&
         tensor.allocation_type != kTfLiteCustom;
}

}  // namespace

TfLiteStatus Body::Prepare(Node node, tflite::Subgraph& subgraph, TfLiteType type) {
  const std::vector<int>& inputs = subgraph.inputs();
  REQUIRE(node, inputs.size() == 2 && inputs[0] != inputs[1] && subgraph.outputs().size() == 1,
          "The body must take two values and return one.");
  for (const int index : {inputs[0], inputs[1], subgraph.outputs()[0]}) {
    const TfLiteTensor* tensor = subgraph.tensor(index);
    REQUIRE(node, tensor && tensor->type == type, "The body must take and return %s.",
            TfLiteTypeGetName(type));
  }
  // A delegate would only slow down work on single values.
  subgraph.MarkAsDelegationSkippable();
  subgraph_ = &subgraph;

  if (subgraph.nodes_size() == 0 && subgraph.outputs()[0] == inputs[1]) {
    shortcut_ = CopyFunction(type);
    return kTfLiteOk;
  }
  if (const std::optional<Operation> operation = SoleOperation(subgraph)) {
    return FindRowFunction(node, *operation, type, shortcut_);
  }
  return subgraph.AllocateTensors();
}

TfLiteStatus Body::Apply(Node node, const Box& box, char* target, const char* source) const {
  if (shortcut_) {
    box.ForEachRow(target, source, shortcut_);
    return kTfLiteOk;
  }
  TfLiteStatus status = subgraph_->AllocateTensors();
  box.ForEachRow(target, source, [&](char* target_row, const char* source_row, BoxAxis axis) {
    for (int64_t at = 0; at < axis.size && status == kTfLiteOk; ++at) {
      status =
          RunOnce(node, target_row + at * axis.target_step, source_row + at * axis.source_step);
    }
  });
  return status;
}

TfLiteStatus Body::RunOnce(Node node, char* target, const char* source) const {
  const char* values[] = {target, source};
  for (int position = 0; position < 2; ++position) {
    TfLiteTensor* input = subgraph_->tensor(subgraph_->inputs()[position]);
    REQUIRE(node, input && HoldsOneValue(*input) && !IsConstant(*input),
            "Each input of the body must be a single value, which no other op supplies.");
    std::memcpy(input->data.raw, values[position], input->bytes);
  }
  REQUIRE(node, subgraph_->tensor(subgraph_->outputs()[0])->allocation_type != kTfLiteCustom,
          "The body is also a subgraph of another kind of op. Give each its own.");
  TF_LITE_ENSURE_STATUS(subgraph_->Invoke());
  TF_LITE_ENSURE_STATUS(subgraph_->EnsureTensorDataIsReadable(subgraph_->outputs()[0]));
  const TfLiteTensor& result = *subgraph_->tensor(subgraph_->outputs()[0]);
  REQUIRE(node, HoldsOneValue(result) && result.type == node.output().type,
          "The body must return a single value of the operand's type.");
  std::memcpy(target, result.data.raw, result.bytes);
  return kTfLiteOk;
}

}  // namespace tflite_builder::kernels
