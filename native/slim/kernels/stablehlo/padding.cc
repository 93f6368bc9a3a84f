#include "kernels/stablehlo/padding.h"

#include <algorithm>

#include "kernels/stablehlo/box.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace {

// Returns how many of the places `first`, `first + spacing` and so on lie before `limit`.
int64_t CountBefore(int64_t limit, int64_t first, int64_t spacing) {
  return first < limit ? (limit - first + spacing - 1) / spacing : 0;
}

}  // namespace

bool AreSizes(const std::vector<int64_t>& numbers, int count, int64_t lowest) {
  const auto fits = [&](int64_t number) { return lowest <= number && number <= INT32_MAX; };
  return static_cast<int>(numbers.size()) == count &&
         std::all_of(numbers.begin(), numbers.end(), fits);
}

TfLiteStatus Padding::Dilate(Node node, const std::vector<int64_t>& dilations) {
  REQUIRE(node, AreSizes(dilations, RankOf(node.input(0)), 1),
          "Each axis of the input needs one dilation, from 1 to 2147483647.");
  between = dilations;
  for (int64_t& gap : between) --gap;
  return kTfLiteOk;
}

TfLiteStatus Padding::FindShape(Node node, const TfLiteTensor& input, Shape& shape) const {
  const int rank = RankOf(input);
  REQUIRE(node, AreSizes(before, rank, INT32_MIN) && AreSizes(after, rank, INT32_MIN),
          "Each axis of the input needs padding for both edges, which must fit in an int32.");
  REQUIRE(node, AreSizes(between, rank, 0),
          "Each axis of the input needs one interior padding, from 0 to 2147483647.");
  shape = ShapeOf(input);
  for (int axis = 0; axis < rank; ++axis) {
    const int64_t gaps = std::max(shape[axis], 1) - 1;
    const int64_t size = before[axis] + shape[axis] + gaps * between[axis] + after[axis];
    REQUIRE(node, size <= INT32_MAX, "Padding makes axis %d too long for an int32.", axis);
    // StableHLO forbids cutting off more than there is, but the reference leaves an empty axis.
    shape[axis] = std::max<int64_t>(size, 0);
  }
  return kTfLiteOk;
}

bool Padding::ChangesNothing() const {
  for (std::size_t axis = 0; axis < before.size(); ++axis) {
    if (before[axis] != 0 || after[axis] != 0 || between[axis] != 0) return false;
  }
  return true;
}

void Padding::Write(const TfLiteTensor& input, const TfLiteTensor& value, const Shape& shape,
                    char* target) const {
  FillWith(value, ElementCount(shape), target);
  if (input.bytes == 0) return;

  const std::vector<int64_t> target_steps = StepsOf(shape, input.type);
  const std::vector<int64_t> source_steps = StepsOf(ShapeOf(input), input.type);
  const char* source = input.data.raw;
  Box kept;
  for (int axis = 0; axis < RankOf(input); ++axis) {
    const int64_t spacing = between[axis] + 1;
    const int64_t first = CountBefore(0, before[axis], spacing);
    const int64_t end =
        std::min<int64_t>(CountBefore(shape[axis], before[axis], spacing), input.dims->data[axis]);
    if (first >= end) return;
    source += first * source_steps[axis];
    target += (before[axis] + first * spacing) * target_steps[axis];
    if (end - first > 1) kept.Add({end - first, spacing * target_steps[axis], source_steps[axis]});
  }
  kept.ForEachRow(target, source, CopyFunction(input.type));
}

}  // namespace tflite_builder::kernels
