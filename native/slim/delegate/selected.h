// What a recipe has selected of the delegate. The generated selection/delegation.cc defines it.
#ifndef TFLITE_BUILDER_DELEGATE_SELECTED_H_
#define TFLITE_BUILDER_DELEGATE_SELECTED_H_

#include <cstdint>

#include "vector/product.h"

namespace tflite_builder::delegate {

class Graph;
class ModelNode;
class Operation;

// These are the ways in which a node can compute, as bits of a set.
enum Arithmetic : uint8_t {
  kNoArithmetic = 0,
  kFloat32 = 1 << 0,
  kInt8 = 1 << 1,
  kUint8 = 1 << 2,
  // Floats are rounded to bytes as they come, and meet such weights.
  kDynamicInt8 = 1 << 3,
  kDynamicInt4 = 1 << 4,
  kBlockwiseInt4 = 1 << 5,
  // Floats stay as they are, and meet such weights.
  kWeightOnlyInt8 = 1 << 6,
  kWeightOnlyInt4 = 1 << 7,
};

// Adds the operations that do a node's work. Returns false to leave the node to its kernel.
using Translate = bool(ModelNode& node);

struct Translation {
  Translate* translate;
  const char* custom_name;
  uint16_t op;
  uint8_t arithmetic;  // XNNPACK's code for these is linked.
};

// Looks for a pattern that ends in this operation, and puts something faster in its place.
using Rewrite = void(Graph& graph, Operation& last);

// Each of these lists ends with a null function.
extern const Translation kTranslations[];
extern Rewrite* const kRewrites[];

// XNNPACK's code for the modes with these flags is linked.
extern const uint32_t kLinkedXnnpackModes;

// Only x86_64 has our own convolutions and dense layers.
#if defined(__x86_64__)
constexpr bool kHasOwnProducts = true;
#else
constexpr bool kHasOwnProducts = false;
#endif

// Returns kernels without functions if we have none for this arithmetic.
vector::ProductKernels OwnProductKernels(Arithmetic arithmetic);

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_SELECTED_H_
