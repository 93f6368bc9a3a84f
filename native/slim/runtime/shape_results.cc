#include "runtime/shape_results.h"

#include <algorithm>

#include "tensorflow/lite/builtin_ops.h"
#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/kernels/kernel_util.h"

namespace tflite_builder {
namespace {

// The tree's kernels for GATHER, CONCATENATION, MUL and some others do all this by themselves.
constexpr uint8_t kOpsOnShapes[] = {
    kTfLiteBuiltinAdd,      kTfLiteBuiltinCast,     kTfLiteBuiltinDiv,     kTfLiteBuiltinExpandDims,
    kTfLiteBuiltinFloorDiv, kTfLiteBuiltinFloorMod, kTfLiteBuiltinMaximum, kTfLiteBuiltinMinimum,
    kTfLiteBuiltinPack,     kTfLiteBuiltinSlice,    kTfLiteBuiltinSqueeze, kTfLiteBuiltinSub,
    kTfLiteBuiltinUnpack,
};

constexpr std::size_t kMostShapeBytes = 256;

bool MayHoldShape(const TfLiteTensor& tensor) {
  const bool has_integers = tensor.type == kTfLiteInt32 || tensor.type == kTfLiteInt64;
  const bool has_fixed_size =
      tensor.allocation_type == kTfLiteArenaRw || tensor.allocation_type == kTfLitePersistentRo;
  return has_integers && has_fixed_size && 0 < tensor.bytes && tensor.bytes <= kMostShapeBytes;
}

}  // namespace

bool KeepShapeResults(tflite::Subgraph& subgraph, const TfLiteNode& node, int op) {
  if (std::count(std::begin(kOpsOnShapes), std::end(kOpsOnShapes), op) == 0) return false;
  if (node.temporaries->size > 0) return false;
  for (const int index : tflite::TfLiteIntArrayView(node.inputs)) {
    const TfLiteTensor* input = subgraph.tensor(index);
    if (!input || !tflite::IsConstantOrPersistentTensor(input) || !input->data.raw) return false;
  }
  // A program or a calling node may want to give an output of the subgraph memory of its own.
  const std::vector<int>& results = subgraph.outputs();
  for (const int index : tflite::TfLiteIntArrayView(node.outputs)) {
    const TfLiteTensor* output = subgraph.tensor(index);
    if (!output || !MayHoldShape(*output) || std::count(results.begin(), results.end(), index) > 0)
      return false;
  }
  for (const int index : tflite::TfLiteIntArrayView(node.outputs)) {
    TfLiteTensor* output = subgraph.tensor(index);
    tflite::SetTensorToPersistentRo(output);
    TfLiteTensorRealloc(output->bytes, output);
  }
  return true;
}

}  // namespace tflite_builder
