// The element-wise kernels compute on blocks of wide values: floats, or int64_t for integers.
// Only these functions know the narrow types, so an op's code is not repeated for each of them.
#ifndef TFLITE_BUILDER_KERNELS_ELEMENTWISE_BLOCKS_H_
#define TFLITE_BUILDER_KERNELS_ELEMENTWISE_BLOCKS_H_

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {

inline constexpr int kBlockSize = 256;

// Returns the size of the block that starts at `first`, among `total` values.
inline int BlockSizeAt(int64_t first, int64_t total) {
  return std::min<int64_t>(total - first, kBlockSize);
}

// Reads a value that need not be aligned, as that of a constant may not be.
template <typename Value>
Value ValueAt(const void* values, int64_t index) {
  Value value;
  std::memcpy(&value, static_cast<const char*>(values) + index * sizeof(Value), sizeof(Value));
  return value;
}

// A model may hold any byte in a bool.
template <>
inline bool ValueAt<bool>(const void* values, int64_t index) {
  return ValueAt<uint8_t>(values, index) != 0;
}

// These are the lowest and the highest result that may be stored.
struct Bounds {
  float lowest = -std::numeric_limits<float>::infinity();
  float highest = std::numeric_limits<float>::infinity();
};

bool HoldsFloats(const TfLiteTensor& tensor);

// Like the tree, these kernels ignore a scale on an integer of more than 16 bits.
bool HasScale(const TfLiteTensor& tensor);

// Fails unless each quantised input and output has a positive, finite scale.
TfLiteStatus RequireUsableScales(Node node);

// These convert the numbers that a tensor of floats or of quantised integers stands for.
TfLiteStatus Load(Node node, const TfLiteTensor& source, int64_t first, int count, float* block);
TfLiteStatus Store(Node node, const float* block, int64_t first, int count, Bounds bounds = {});

// These convert integers as they are stored. One that does not fit the output wraps around.
TfLiteStatus Load(Node node, const TfLiteTensor& source, int64_t first, int count, int64_t* block);
TfLiteStatus Store(Node node, const int64_t* block, int64_t first, int count, Bounds bounds = {});

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_ELEMENTWISE_BLOCKS_H_
