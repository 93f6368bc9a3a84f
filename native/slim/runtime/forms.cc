#include "runtime/forms.h"

#include <climits>
#include <cstring>
#include <string>

#include "runtime/kernel.h"
#include "tensorflow/lite/core/api/flatbuffer_conversions.h"
#include "tensorflow/lite/schema/schema_generated.h"
#include "tensorflow/lite/stderr_reporter.h"

namespace tflite_builder {
namespace {

// These are members of the schema's union QuantizationDetails that the tree lacks.
constexpr int kBlockwiseDetails = 2;
constexpr int kMultiAxisDetails = 3;

// This field of a Tensor says that its values lie in another file.
constexpr int kExternalBufferSlot = 10;

// A scale on a tensor of any other type is a leftover of conversion, which no kernel reads.
constexpr TypeSet kScaledTypes =
    Types(kTfLiteInt2, kTfLiteInt4, kTfLiteUInt4, kTfLiteInt8, kTfLiteUInt8, kTfLiteInt16,
          kTfLiteUInt16, kTfLiteInt32, kTfLiteInt64, kTfLiteFloat8E4M3FN, kTfLiteFloat8E5M2);

TfLiteType TypeOf(const tflite::Tensor& tensor) {
  TfLiteType type;
  tflite::ConvertTensorType(tensor.type(), &type, tflite::DefaultErrorReporter());
  return type;
}

// Returns an Encoding, or 0 for one that no kernel can read.
int EncodingOf(const tflite::Tensor& tensor, const StoredNode& node) {
  if (node.TableAt(&tensor).Scalar<uint32_t>(kExternalBufferSlot) != 0) return 0;
  const bool may_be_scaled = kScaledTypes & Types(TypeOf(tensor));
  const tflite::QuantizationParameters* quantization = may_be_scaled ? tensor.quantization() : nullptr;
  const int details = quantization ? quantization->details_type() : 0;
  if (details >= kBlockwiseDetails) {
    if (tensor.sparsity() || details > kMultiAxisDetails) return 0;
    return details == kBlockwiseDetails ? kPerBlock : kPerAxes;
  }
  const int scales = quantization && quantization->scale() ? quantization->scale()->size() : 0;
  if (tensor.sparsity()) return scales > 1 ? kSparsePerChannel : kSparse;
  if (scales == 0) return kPlain;
  return scales > 1 ? kPerChannel : kPerTensor;
}

// Holds one node to one form.
class Fitting {
 public:
  Fitting(const Form& form, const StoredNode& node) : form_(form), node_(node) {}

  bool Fits() {
    const OperandRule* input_rules = kOperandRules + form_.first_operand_rule;
    const OperandRule* output_rules = input_rules + form_.input_rules;
    return OperandsFit(node_.op().inputs(), input_rules, form_.input_rules) &&
           OperandsFit(node_.op().outputs(), output_rules, form_.output_rules) && OptionsFit();
  }

 private:
  bool OperandsFit(const flatbuffers::Vector<int32_t>* operands, const OperandRule* rules,
                   int rule_count) {
    const int operand_count = operands ? operands->size() : 0;
    const auto tensor_at = [&](int position) {
      return position < operand_count ? node_.tensor(operands->Get(position)) : nullptr;
    };
    int position = 0;
    for (const OperandRule* rule = rules; rule != rules + rule_count; ++rule) {
      const int end = rule->repeats ? operand_count : position + 1;
      for (; position < end; ++position) {
        if (!OperandFits(tensor_at(position), *rule)) return false;
      }
    }
    return position >= operand_count;
  }

  bool OperandFits(const tflite::Tensor* tensor, const OperandRule& rule) {
    if (!tensor) return rule.optional;
    const TfLiteType type = TypeOf(*tensor);
    if (rule.shares_type) {
      if (shared_type_ != kTfLiteNoType && shared_type_ != type) return false;
      shared_type_ = type;
    }
    const uint32_t rank = tensor->shape() ? tensor->shape()->size() : 0;
    return (rule.types & Types(type)) && (rule.encodings & EncodingOf(*tensor, node_)) &&
           rank <= form_.max_rank;
  }

  bool OptionsFit() const {
    const OptionRule* rules = kOptionRules + form_.first_option_rule;
    for (const OptionRule* rule = rules; rule != rules + form_.option_rules; ++rule) {
      const uint8_t value = node_.options().Scalar<uint8_t>(rule->slot);
      const bool has_a_bit = value < sizeof(rule->values) * CHAR_BIT;
      if (!has_a_bit || !((rule->values >> value) & 1)) return false;
    }
    return true;
  }

  const Form& form_;
  const StoredNode& node_;
  TfLiteType shared_type_ = kTfLiteNoType;
};

bool IsFor(const Form& form, const TfLiteRegistration& listed) {
  if (form.op != listed.builtin_code) return false;
  return !form.custom_name || std::strcmp(form.custom_name, listed.custom_name) == 0;
}

class Refusal : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    std::string types;
    for (int position = 0; position < node.input_count(); ++position) {
      const TfLiteTensor* input = node.optional_input(position);
      if (position > 0) types += ", ";
      types += input ? TfLiteTypeGetName(input->type) : "none";
    }
    return node.Fail(
        "This selective runtime has this op, but not for this node's types, quantisation, rank or "
        "options. Its inputs are %s. Build the runtime with this model; `tflite-builder check` "
        "says what is missing.",
        types.c_str());
  }

  TfLiteStatus Run(Node node) override { return Prepare(node); }
};

}  // namespace

const TfLiteRegistration* NoKernelYet() { return RegistrationOf<Refusal>(); }

TfLiteRegistration ChooseKernel(const TfLiteRegistration& listed, const StoredNode& node) {
  if (listed.init != NoKernelYet()->init) return listed;
  TfLiteRegistration chosen = listed;
  for (const Form* form = kForms; form->kernel; ++form) {
    if (IsFor(*form, listed) && Fitting(*form, node).Fits() && !node.damaged()) {
      chosen = *form->kernel();
      break;
    }
  }
  chosen.builtin_code = listed.builtin_code;
  chosen.version = listed.version;
  chosen.custom_name = listed.custom_name;
  return chosen;
}

}  // namespace tflite_builder
