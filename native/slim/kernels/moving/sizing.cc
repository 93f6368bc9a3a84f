#include "kernels/moving/sizing.h"

#include <climits>

namespace tflite_builder::kernels {

Sizes SizesOf(const TfLiteTensor& tensor) {
  return {tensor.dims->data, tensor.dims->data + RankOf(tensor)};
}

TfLiteStatus ReadOperand(Node node, int position, int64_t count, Sizes& numbers) {
  TfLiteTensor operand = node.input(position);
  // The margins of PAD may be bools, which count as 0 and 1.
  if (operand.type == kTfLiteBool) operand.type = kTfLiteUInt8;
  numbers = ReadIntegers(operand);
  REQUIRE(node, static_cast<int64_t>(numbers.size()) == count,
          "Input %d has %zu values, but it needs %lld.", position, numbers.size(),
          static_cast<long long>(count));
  for (const int64_t number : numbers) {
    REQUIRE(node, INT_MIN <= number && number <= INT_MAX,
            "Input %d holds %lld, which does not fit in 32 bits.", position,
            static_cast<long long>(number));
  }
  return kTfLiteOk;
}

TfLiteStatus ResolveAxis(Node node, int64_t stored, int rank, int& axis) {
  REQUIRE(node, -rank <= stored && stored < rank, "A tensor of rank %d has no axis %lld.", rank,
          static_cast<long long>(stored));
  axis = stored < 0 ? stored + rank : stored;
  return kTfLiteOk;
}

int64_t CountBetween(const TfLiteTensor& tensor, int first, int end) {
  int64_t count = 1;
  for (int axis = first; axis < end; ++axis) count *= tensor.dims->data[axis];
  return count;
}

TfLiteStatus SizeOutput(Node node, const Sizes& sizes, int position) {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    REQUIRE(node, 0 <= size && size <= INT_MAX, "An output would have a dimension of size %lld.",
            static_cast<long long>(size));
    REQUIRE(node, !__builtin_mul_overflow(count, size, &count), "An output would be too large.");
  }
  TfLiteTensor& output = node.output(position);
  TF_LITE_ENSURE_STATUS(node.Resize(output, Shape(sizes.begin(), sizes.end())));
  // The interpreter does not report that it failed to allocate a dynamic tensor.
  const bool needs_memory = output.allocation_type == kTfLiteDynamic && output.bytes > 0;
  REQUIRE(node, !needs_memory || output.data.data, "There is no memory for an output of %zu bytes.",
          output.bytes);
  return kTfLiteOk;
}

TfLiteStatus RequireSameScale(Node node, const TfLiteTensor& source, const TfLiteTensor& target) {
  const bool is_quantized = ValuesPerByte(source.type) > 1 || source.type == kTfLiteInt8 ||
                            source.type == kTfLiteUInt8 || source.type == kTfLiteInt16;
  const bool is_same = source.params.scale == target.params.scale &&
                       source.params.zero_point == target.params.zero_point;
  REQUIRE(node, !is_quantized || is_same,
          "This op copies values as they are, so its operands need one scale and zero point.");
  return kTfLiteOk;
}

}  // namespace tflite_builder::kernels
