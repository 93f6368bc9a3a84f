// Reads the operands that the ops on tensor lists have in common.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_LIST_OPERANDS_H_
#define TFLITE_BUILDER_KERNELS_FLEX_LIST_OPERANDS_H_

#include "kernels/flex/tensor_list.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels::flex {

// A lone -1 stands for a shape of any rank.
inline PartialShape ReadPartialShape(const TfLiteTensor& tensor) {
  if (RankOf(tensor) == 0) return std::nullopt;
  const std::vector<int64_t> sizes = ReadIntegers(tensor);
  return Shape(sizes.begin(), sizes.end());
}

inline TfLiteStatus ReadNumber(Node node, int position, int& number) {
  REQUIRE(node, ElementCount(node.input(position)) == 1, "An index or a size must be one number.");
  number = *ValuesOf<int32_t>(node.input(position));
  return kTfLiteOk;
}

// Adds to a shape what another knows. Returns false if they contradict each other.
inline bool Merge(PartialShape& shape, const PartialShape& other) {
  if (!shape) shape = other;
  if (!other) return true;
  if (shape->size() != other->size()) return false;
  for (std::size_t axis = 0; axis < shape->size(); ++axis) {
    int& size = (*shape)[axis];
    if (size < 0) size = (*other)[axis];
    if ((*other)[axis] >= 0 && size != (*other)[axis]) return false;
  }
  return true;
}

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_LIST_OPERANDS_H_
