// Shapes and values of tensors, as our kernels see them.
#ifndef TFLITE_BUILDER_KERNELS_SUPPORT_TENSORS_H_
#define TFLITE_BUILDER_KERNELS_SUPPORT_TENSORS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/kernel.h"
#include "runtime/newer_schema.h"

// Leaves the calling function with an error unless the condition holds. The message is a whole
// sentence for whoever made the model, and may have printf's placeholders.
#define REQUIRE(node, condition, ...)                  \
  do {                                                 \
    if (!(condition)) return (node).Fail(__VA_ARGS__); \
  } while (false)

namespace tflite_builder::kernels {

inline int RankOf(const TfLiteTensor& tensor) { return tensor.dims->size; }

Shape ShapeOf(const TfLiteTensor& tensor);

int64_t ElementCount(const Shape& shape);
int64_t ElementCount(const TfLiteTensor& tensor);

// Returns, for each axis, how many elements lie between neighbours along it.
std::vector<int64_t> StridesOf(const Shape& shape);

// Tells whether a tensor's values can be read in Prepare.
inline bool IsConstant(const TfLiteTensor& tensor) {
  return tensor.allocation_type == kTfLiteMmapRo || tensor.allocation_type == kTfLitePersistentRo;
}

template <typename Value>
const Value* ValuesOf(const TfLiteTensor& tensor) {
  return static_cast<const Value*>(tensor.data.data);
}

template <typename Value>
Value* ValuesOf(TfLiteTensor& tensor) {
  return static_cast<Value*>(tensor.data.data);
}

// Returns the size of one value in bytes. A value that shares its byte with others counts as one.
std::size_t ValueSize(TfLiteType type);

// Reads a tensor of any whole-byte integer type, such as one of indices, axes or sizes.
std::vector<int64_t> ReadIntegers(const TfLiteTensor& tensor);

// Steps `index` to the next position of `shape`, last axis first. Returns false after the last.
bool Advance(std::vector<int>& index, const Shape& shape);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_SUPPORT_TENSORS_H_
