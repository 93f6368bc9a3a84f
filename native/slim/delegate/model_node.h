// A node of the model, as the files in families/ see it.
//
// Its own kernel has prepared it. So its operands fit one of that kernel's forms, and its shapes
// agree with each other. None of its tensors is empty or sparse.
#ifndef TFLITE_BUILDER_DELEGATE_MODEL_NODE_H_
#define TFLITE_BUILDER_DELEGATE_MODEL_NODE_H_

#include <optional>

#include "delegate/graph.h"
#include "delegate/selected.h"
#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::delegate {

class Reader;

class ModelNode {
 public:
  ModelNode(Reader& reader, const TfLiteNode& node, const TfLiteRegistration& registration,
            uint8_t arithmetic)
      : reader_(reader), node_(node), registration_(registration), arithmetic_(arithmetic) {}

  int op() const { return registration_.builtin_code; }
  int input_count() const { return node_.inputs->size; }
  int output_count() const { return node_.outputs->size; }

  // Returns null for an input that is left out.
  Value* input(int position) const;
  Value* output(int position = 0) const;

  // Returns null unless the input is a constant of int32 or int64.
  Value* constant_integers(int position) const;

  template <typename Options>
  const Options& options() const {
    return *static_cast<const Options*>(node_.builtin_data);
  }

  const TfLiteNode& c_node() const { return node_; }

  // Returns null if the node's kernel is not one of ours.
  const Kernel* our_kernel() const;

  bool Allows(Arithmetic arithmetic) const { return arithmetic_ & arithmetic; }

  // Tells whether XNNPACK can compute on a value of this type, scale and rank for this op.
  bool CanComputeOn(const Value& value) const;

  Reader& reader() const { return reader_; }
  Graph& graph() const;
  bool uses_own_products() const;

 private:
  Reader& reader_;
  const TfLiteNode& node_;
  const TfLiteRegistration& registration_;
  const uint8_t arithmetic_;
};

// Returns nothing for an activation that is no clamp, or that leaves the output no two values.
std::optional<Limits> LimitsOf(TfLiteFusedActivation activation, const Value& output);

// Returns the stored number that is nearest to a real one.
int32_t Quantize(float real, const Value& value);

// XNNPACK's integer kernels multiply by a ratio of scales, which must lie within some range.
inline bool IsWithin(float ratio, float lowest, float end) {
  return lowest <= ratio && ratio < end;
}

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_MODEL_NODE_H_
