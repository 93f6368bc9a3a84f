// Gives each node the first kernel that has a form which fits it, while the model loads.
//
// An op's version does not say what its node holds, and a kernel that meets weights of a kind that
// it does not know can crash or answer wrongly. builder/toolchain/forms.py applies the same rules
// on the host, so that `plan` and `check` foretell what happens here.
#ifndef TFLITE_BUILDER_RUNTIME_FORMS_H_
#define TFLITE_BUILDER_RUNTIME_FORMS_H_

#include <cstdint>

#include "runtime/stored_node.h"
#include "runtime/types.h"

namespace tflite_builder {

// These are the ways in which a tensor's values can be stored, as bits of a set.
enum Encoding : uint8_t {
  kPlain = 1 << 0,
  kPerTensor = 1 << 1,
  kPerChannel = 1 << 2,
  kPerBlock = 1 << 3,
  kPerAxes = 1 << 4,
  kSparse = 1 << 5,
  kSparsePerChannel = 1 << 6,
};

struct OperandRule {
  TypeSet types;
  uint8_t encodings;
  bool optional;
  // Only the last rule of a list can repeat. It then stands for any number of operands.
  bool repeats;
  // All the operands of a node that have this mark must have one and the same type.
  bool shares_type;
};

// A one-byte field of the op's options must have one of these values, each of which is a bit.
struct OptionRule {
  uint8_t slot;
  uint32_t values;
};

// A form finds its rules by position and not by pointer, since each pointer needs a relocation.
struct Form {
  TfLiteRegistration* (*kernel)();
  const char* custom_name;
  uint16_t op;
  uint16_t first_operand_rule;
  uint8_t input_rules;
  uint8_t output_rules;
  uint16_t first_option_rule;
  uint8_t option_rules;
  uint8_t max_rank;
};

struct ListedOp {
  const char* custom_name;
  int op;
  int oldest_version;
  int newest_version;
};

// The generated selection/op_resolver.cc defines these. The last form has no kernel, and the last
// op has no versions.
extern const ListedOp kListedOps[];
extern const Form kForms[];
extern const OperandRule kOperandRules[];
extern const OptionRule kOptionRules[];

// The resolver lists this for every op that has forms. It refuses the nodes that are left with it.
const TfLiteRegistration* NoKernelYet();

// Returns the registration that runs the node. Any but NoKernelYet is a program's own, and stays.
TfLiteRegistration ChooseKernel(const TfLiteRegistration& listed, const StoredNode& node);

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_FORMS_H_
