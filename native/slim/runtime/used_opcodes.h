// patches/tensorflow/skip_unused_opcodes.patch calls this while a model loads.
#ifndef TFLITE_BUILDER_RUNTIME_USED_OPCODES_H_
#define TFLITE_BUILDER_RUNTIME_USED_OPCODES_H_

#include <cstddef>

#include "tensorflow/lite/schema/schema_generated.h"

namespace tflite_builder {

// Returns whether any node of any subgraph refers to entry `index` of the model's table of ops.
inline bool UsesOpcode(const tflite::Model& model, std::size_t index) {
  if (!model.subgraphs()) return false;
  for (const tflite::SubGraph* subgraph : *model.subgraphs()) {
    if (!subgraph->operators()) continue;
    for (const tflite::Operator* node : *subgraph->operators()) {
      if (node->opcode_index() == index) return true;
    }
  }
  return false;
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_RUNTIME_USED_OPCODES_H_
