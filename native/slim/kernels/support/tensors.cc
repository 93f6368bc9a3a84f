#include "kernels/support/tensors.h"

#include <functional>
#include <numeric>

#include "tensorflow/lite/util.h"

namespace tflite_builder::kernels {
namespace {

int64_t Product(const int* first, int count) {
  return std::accumulate(first, first + count, int64_t{1}, std::multiplies<>());
}

template <typename Integer>
std::vector<int64_t> Widen(const TfLiteTensor& tensor) {
  const Integer* values = ValuesOf<Integer>(tensor);
  return {values, values + ElementCount(tensor)};
}

}  // namespace

Shape ShapeOf(const TfLiteTensor& tensor) {
  return {tensor.dims->data, tensor.dims->data + tensor.dims->size};
}

int64_t ElementCount(const Shape& shape) { return Product(shape.data(), shape.size()); }

int64_t ElementCount(const TfLiteTensor& tensor) { return Product(tensor.dims->data, RankOf(tensor)); }

std::vector<int64_t> StridesOf(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (int axis = static_cast<int>(shape.size()) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

std::size_t ValueSize(TfLiteType type) {
  std::size_t size = 0;
  tflite::GetSizeOfType(nullptr, type, &size);
  return size;
}

std::vector<int64_t> ReadIntegers(const TfLiteTensor& tensor) {
  switch (tensor.type) {
    case kTfLiteInt8: return Widen<int8_t>(tensor);
    case kTfLiteUInt8: return Widen<uint8_t>(tensor);
    case kTfLiteInt16: return Widen<int16_t>(tensor);
    case kTfLiteUInt16: return Widen<uint16_t>(tensor);
    case kTfLiteInt32: return Widen<int32_t>(tensor);
    case kTfLiteUInt32: return Widen<uint32_t>(tensor);
    case kTfLiteInt64: return Widen<int64_t>(tensor);
    case kTfLiteUInt64: return Widen<uint64_t>(tensor);
    default: return {};
  }
}

bool Advance(std::vector<int>& index, const Shape& shape) {
  for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

}  // namespace tflite_builder::kernels
