// STABLEHLO_COMPOSITE, which runs its decomposition, and STABLEHLO_CASE, which runs one branch.
#include <algorithm>
#include <cstring>

#include "kernels/stablehlo/caller.h"
#include "kernels/support/tensors.h"
#include "runtime/kernel.h"
#include "tensorflow/lite/core/subgraph.h"
#include "tensorflow/lite/kernels/kernel_util.h"

namespace tflite_builder::kernels {
namespace {

using tflite::Subgraph;

// The shape of such a tensor does not say how many bytes it has.
bool HasOwnLength(const TfLiteTensor& tensor) {
  return tensor.type == kTfLiteString || tensor.type == kTfLiteResource;
}

// An input of a subgraph points at the caller's tensor unless a kernel may change or free it.
bool CanBorrow(const TfLiteTensor& input) {
  return input.allocation_type == kTfLiteArenaRw || input.allocation_type == kTfLiteCustom;
}

TfLiteStatus CopyValues(Node node, const TfLiteTensor& source, TfLiteTensor& target) {
  if (HasOwnLength(target)) TF_LITE_ENSURE_STATUS(TfLiteTensorRealloc(source.bytes, &target));
  REQUIRE(node, source.type == target.type && source.bytes == target.bytes,
          "A tensor of the subgraph does not have the type and size that this node gave it.");
  if (source.bytes == 0) return kTfLiteOk;
  REQUIRE(node, source.data.raw && target.data.raw, "A tensor of the subgraph has no values.");
  std::memmove(target.data.raw, source.data.raw, source.bytes);
  return kTfLiteOk;
}

// Passes the node's inputs, from `first_argument` on, to a subgraph, and returns its outputs.
class Call : public Caller {
 public:
  Call(std::vector<int32_t> callees, int first_argument)
      : Caller(std::move(callees)), first_argument_(first_argument) {}

  bool CanSizeOutputsEarly(Node) const override { return !must_run_to_size_; }

  TfLiteStatus Prepare(Node node) override {
    if (must_run_to_size_) return RunCallee(node);

    TF_LITE_ENSURE_STATUS(CheckCallees(node));
    // A subgraph may use variables, so a delegate must not move this node past others that do.
    node.c_node()->might_have_side_effect = true;
    bool shapes_are_known = true;
    bool has_values = node.output_count() == 0;
    for (std::size_t position = 0; position < callees().size(); ++position) {
      Subgraph& subgraph = callee(node, position);
      TF_LITE_ENSURE_STATUS(Fit(node, subgraph));
      shapes_are_known &= !subgraph.HasDynamicTensors();
      for (int output = 0; output < node.output_count() && shapes_are_known; ++output) {
        const TfLiteTensor& result = *subgraph.tensor(subgraph.outputs()[output]);
        if (position == 0) TF_LITE_ENSURE_STATUS(node.Resize(node.output(output), ShapeOf(result)));
        shapes_are_known = !HasOwnLength(result) && ShapeOf(result) == ShapeOf(node.output(output));
        has_values |= result.bytes > 0;
      }
      TF_LITE_ENSURE_STATUS(Release(subgraph));
    }

    // Run is not called for outputs that are all empty, but the subgraph may still set a variable.
    must_run_to_size_ = !shapes_are_known || !has_values;
    for (int output = 0; output < node.output_count() && must_run_to_size_; ++output) {
      tflite::SetTensorToDynamic(&node.output(output));
    }
    return kTfLiteOk;
  }

  TfLiteStatus Run(Node node) override { return must_run_to_size_ ? kTfLiteOk : RunCallee(node); }

 private:
  // Finds which of the callees is to run.
  virtual TfLiteStatus Choose(Node node, int& position) const = 0;

  int argument_count(Node node) const { return node.input_count() - first_argument_; }

  // Gives the subgraph the shapes of this node's inputs, and its memory. This is needed before
  // every call, since another node may have used the subgraph, but is quick if no shape changed.
  TfLiteStatus Fit(Node node, Subgraph& subgraph) const {
    const std::vector<int>& inputs = subgraph.inputs();
    REQUIRE(node,
            static_cast<int>(inputs.size()) == argument_count(node) &&
                static_cast<int>(subgraph.outputs().size()) == node.output_count(),
            "Subgraph %d must have %d inputs and %d outputs, to match this node.",
            subgraph.GetSubgraphIndex(), argument_count(node), node.output_count());
    for (int position = 0; position < argument_count(node); ++position) {
      const TfLiteTensor& argument = node.input(first_argument_ + position);
      TfLiteTensor* input = subgraph.tensor(inputs[position]);
      if (!input) continue;
      REQUIRE(node, input->type == argument.type && !IsConstant(*input),
              "Input %d of subgraph %d must be a tensor of %s that is not constant.", position,
              subgraph.GetSubgraphIndex(), TfLiteTypeGetName(argument.type));
      if (CanBorrow(*input)) input->allocation_type = kTfLiteCustom;
      if (ShapeOf(*input) != ShapeOf(argument)) {
        TF_LITE_ENSURE_STATUS(subgraph.ResizeInputTensor(inputs[position], ShapeOf(argument)));
      }
    }
    for (int position = 0; position < node.output_count(); ++position) {
      const int index = subgraph.outputs()[position];
      const TfLiteTensor* result = subgraph.tensor(index);
      REQUIRE(node, result && result->type == node.output(position).type,
              "Output %d of subgraph %d must be a tensor of %s.", position,
              subgraph.GetSubgraphIndex(), TfLiteTypeGetName(node.output(position).type));
      // IF and WHILE lend their own memory to a subgraph's outputs, and it may be gone by now.
      const bool is_input = std::find(inputs.begin(), inputs.end(), index) != inputs.end();
      REQUIRE(node, is_input || result->allocation_type != kTfLiteCustom,
              "Subgraph %d also belongs to an IF or a WHILE. Give each its own.",
              subgraph.GetSubgraphIndex());
    }
    return subgraph.AllocateTensors();
  }

  TfLiteStatus RunCallee(Node node) const {
    int position = 0;
    TF_LITE_ENSURE_STATUS(Choose(node, position));
    Subgraph& subgraph = callee(node, position);
    TfLiteStatus status = Fit(node, subgraph);
    // As in the reference, a recurrent op in the subgraph starts each call from zero.
    if (status == kTfLiteOk) status = subgraph.ResetVariableTensors();
    if (status == kTfLiteOk) status = PassArguments(node, subgraph);
    if (status == kTfLiteOk) status = subgraph.Invoke();
    if (status == kTfLiteOk) status = TakeResults(node, subgraph);
    TF_LITE_ENSURE_STATUS(Release(subgraph));
    return status;
  }

  TfLiteStatus PassArguments(Node node, Subgraph& subgraph) const {
    for (int position = 0; position < argument_count(node); ++position) {
      const TfLiteTensor& argument = node.input(first_argument_ + position);
      TfLiteTensor* input = subgraph.tensor(subgraph.inputs()[position]);
      if (!input) continue;
      if (CanBorrow(*input) && ShapeOf(*input) == ShapeOf(argument)) {
        input->data = argument.data;
        input->bytes = argument.bytes;
      } else {
        TF_LITE_ENSURE_STATUS(CopyValues(node, argument, *input));
      }
    }
    return kTfLiteOk;
  }

  TfLiteStatus TakeResults(Node node, Subgraph& subgraph) const {
    for (int position = 0; position < node.output_count(); ++position) {
      const int index = subgraph.outputs()[position];
      TF_LITE_ENSURE_STATUS(subgraph.EnsureTensorDataIsReadable(index));
      const TfLiteTensor& result = *subgraph.tensor(index);
      TfLiteTensor& output = node.output(position);
      if (must_run_to_size_) TF_LITE_ENSURE_STATUS(node.Resize(output, ShapeOf(result)));
      TF_LITE_ENSURE_STATUS(CopyValues(node, result, output));
    }
    return kTfLiteOk;
  }

  // A language model has several subgraphs for each layer, so only the running one keeps memory.
  // The subgraph stays prepared: see patches/tensorflow/subgraph_release_keeps_plan.patch.
  static TfLiteStatus Release(Subgraph& subgraph) {
    for (const int index : subgraph.inputs()) {
      TfLiteTensor* input = subgraph.tensor(index);
      if (input && input->allocation_type == kTfLiteCustom) input->data.raw = nullptr;
    }
    return subgraph.ShouldPreserveAllTensors() ? kTfLiteOk : subgraph.ReleaseNonPersistentMemory();
  }

  const int first_argument_;
  // Once this is set, Prepare is called just before each Run, and does all the work.
  bool must_run_to_size_ = false;
};

// The composite's name and attributes only serve runtimes that have a kernel for it.
class Composite : public Call {
  static constexpr int kDecompositionSlot = 1;

 public:
  explicit Composite(const StoredNode& stored)
      : Call({stored.options().Scalar<int32_t>(kDecompositionSlot)}, /*first_argument=*/0) {}

  int decomposition() const override { return callees()[0]; }

 private:
  TfLiteStatus Choose(Node, int& position) const override {
    position = 0;
    return kTfLiteOk;
  }
};

// The first input is the number of a branch. One that is out of range means the last branch.
class Case : public Call {
  static constexpr int kBranchesSlot = 0;

 public:
  explicit Case(const StoredNode& stored)
      : Call(stored.options().Vector<int32_t>(kBranchesSlot), /*first_argument=*/1) {}

 private:
  TfLiteStatus Choose(Node node, int& position) const override {
    REQUIRE(node, ElementCount(node.input(0)) == 1, "The branch's number must be a single value.");
    std::memcpy(&position, node.input(0).data.raw, sizeof(position));
    const int last = callees().size() - 1;
    if (position < 0 || position > last) position = last;
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterStablehloComposite() { return RegistrationOf<Composite>(); }

TfLiteRegistration* RegisterStablehloCase() { return RegistrationOf<Case>(); }

}  // namespace tflite_builder::kernels
