// XLA compiles a Flex node for one set of attributes, types and shapes. The build describes each
// such piece of code in this way.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_COMPILED_NODE_H_
#define TFLITE_BUILDER_KERNELS_FLEX_COMPILED_NODE_H_

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "tensorflow/lite/core/c/c_api_types.h"

namespace tflite_builder::kernels::flex {

inline constexpr int kCompiledIn = -1;

struct CompiledOperand {
  TfLiteType type;
  std::initializer_list<int> shape;
  int buffer;              // It is kCompiledIn for an input such as an axis.
  std::string_view value;  // Such an input must have these bytes.
};

struct CompiledNode {
  std::string_view op;
  const char* inputs_in_words;
  std::initializer_list<std::string_view> attributes;
  std::initializer_list<CompiledOperand> inputs;
  std::initializer_list<CompiledOperand> outputs;
  std::size_t memory_size;
  void* (*address)(void* memory, int buffer);
  bool (*run)(void* memory);
};

// The list ends with a null.
extern const CompiledNode* const kCompiledNodes[];

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_COMPILED_NODE_H_
