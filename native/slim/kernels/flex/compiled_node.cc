// Runs a Flex node on the code that XLA compiled for it.
#include "kernels/flex/compiled_node.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "kernels/flex/node_def.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

bool Fits(const CompiledOperand& operand, const TfLiteTensor* tensor) {
  if (!tensor || tensor->type != operand.type || ShapeOf(*tensor) != Shape(operand.shape))
    return false;
  if (operand.buffer != kCompiledIn) return true;
  return IsConstant(*tensor) && std::string_view(tensor->data.raw, tensor->bytes) == operand.value;
}

class Compiled : public Kernel {
 public:
  explicit Compiled(std::string_view options) : definition_(options) {}

  TfLiteStatus Prepare(Node node) override {
    const CompiledNode* const* code = kCompiledNodes;
    while (*code && !(HasOpAndAttributes(**code) && HasOperands(**code, node))) ++code;
    if (!*code) return Refuse(node);
    if (code_ != *code) memory_.reset(std::malloc((*code)->memory_size));
    code_ = memory_ ? *code : nullptr;
    REQUIRE(node, memory_, "There is not enough memory for this node.");
    int position = 0;
    for (const CompiledOperand& output : code_->outputs) {
      TF_LITE_ENSURE_STATUS(node.Resize(node.output(position++), output.shape));
    }
    return kTfLiteOk;
  }

  // The code counts on an alignment that tensors need not have, so it works on copies.
  TfLiteStatus Run(Node node) override {
    int position = 0;
    for (const CompiledOperand& input : code_->inputs) {
      const TfLiteTensor& tensor = node.input(position++);
      if (input.buffer != kCompiledIn) std::copy_n(tensor.data.raw, tensor.bytes, Bytes(input));
    }
    REQUIRE(node, code_->run(memory_.get()), "The code that XLA compiled for this node failed.");
    position = 0;
    for (const CompiledOperand& output : code_->outputs) {
      TfLiteTensor& tensor = node.output(position++);
      std::copy_n(Bytes(output), tensor.bytes, tensor.data.raw);
    }
    return kTfLiteOk;
  }

 private:
  char* Bytes(const CompiledOperand& operand) const {
    return static_cast<char*>(code_->address(memory_.get(), operand.buffer));
  }

  bool HasOpAndAttributes(const CompiledNode& code) const {
    const std::vector<std::string_view> own = definition_.StoredAttributes();
    return code.op == definition_.op() &&
           std::is_permutation(own.begin(), own.end(), code.attributes.begin(),
                               code.attributes.end());
  }

  static bool HasOperands(const CompiledNode& code, Node node) {
    if (code.inputs.size() != node.input_count() || code.outputs.size() != node.output_count())
      return false;
    int position = 0;
    for (const CompiledOperand& input : code.inputs) {
      if (!Fits(input, node.optional_input(position++))) return false;
    }
    position = 0;
    for (const CompiledOperand& output : code.outputs) {
      if (node.output(position++).type != output.type) return false;
    }
    return true;
  }

  TfLiteStatus Refuse(Node node) const {
    std::string held;
    for (const CompiledNode* const* code = kCompiledNodes; *code; ++code) {
      if (!HasOpAndAttributes(**code)) continue;
      held += held.empty() ? "" : " or ";
      held += (*code)->inputs_in_words;
    }
    return node.Fail(
        "This op was compiled only for %s. Give the model such inputs, or build the runtime with "
        "a model whose node is this one.",
        held.empty() ? "other attributes" : held.c_str());
  }

  const NodeDef definition_;
  const CompiledNode* code_ = nullptr;
  std::unique_ptr<void, decltype(&std::free)> memory_{nullptr, std::free};
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexCompiledNode() { return RegistrationOf<flex::Compiled>(); }

}  // namespace tflite_builder::kernels
