// Multiplies a row by weights where they lie. This reads them once and in order, as fast as the
// memory gives them, which is all that matters to a language model's decoding step.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_DOTS_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_DOTS_H_

#include "vector/loops/words.h"

namespace tflite_builder::vector {
namespace {

// The processor's own prefetching stops at the end of each page.
constexpr int kPrefetchDistance = 3 << 10;

// The least size of a block. A vector of words spans at most two.
constexpr int kBlockStep = 32;

// Returns sums whose total is the product of the row and one unit's weights. `block_scales` has
// that unit's scale for every kBlockStep weights.
template <typename Words, Number kType>
ALWAYS_INLINE typename Words::Sums Dot(const char* row, int32_t zero, const void* weights,
                                       int64_t first, int64_t depth, const float* block_scales) {
  constexpr int kStep = kLanes * Words::kValues;
  constexpr int kValueSize = kWordSize / Words::kValues;
  typename Words::Sums sums = 0;
  Ints zero_sums = 0;
  const auto add = [&](int64_t position, int64_t left) __attribute__((always_inline)) {
    __builtin_prefetch(static_cast<const char*>(weights) + StoredSize(kType, first + position) +
                       kPrefetchDistance);
    const Ints input = LoadUpTo<Ints>(row + position * kValueSize, left * kValueSize);
    const Ints words = LoadWeightWords<kType>(weights, first + position, left);
    if constexpr (Words::kHasBlocks) {
      Ints products = Words::MultiplyAdd(0, input, words);
      if (Words::kKeepsZeroPoint) products -= Words::MultiplyAdd(0, Words::Repeat(zero), words);
      const float* scale = block_scales + static_cast<uint64_t>(position) / kBlockStep;
      const Floats scales =
          LaneNumbers() < kBlockStep / Words::kValues ? Floats(scale[0]) : Floats(scale[1]);
      sums += Convert<Floats>(products) * scales;
    } else {
      sums = Words::MultiplyAdd(sums, input, words);
      if constexpr (Words::kKeepsZeroPoint)
        zero_sums = Words::MultiplyAdd(zero_sums, Words::Repeat(zero), words);
    }
  };
  int64_t position = 0;
  for (; position + kStep <= depth; position += kStep) add(position, kStep);
  if (position < depth) add(position, depth - position);
  if constexpr (Words::kKeepsZeroPoint && !Words::kHasBlocks) sums -= zero_sums;
  return sums;
}

// Gives one unit's scale for every kBlockStep weights, and a zero after the last.
ALWAYS_INLINE void SpreadBlockScales(const Product& product, int64_t unit, float* spread) {
  const int blocks = product.input.runs;
  const uint16_t* scales = product.weights.block_scales + unit * blocks;
  for (int block = 0; block < blocks; block += kLanes) {
    Store(spread + block, FromFloat16(LoadFirst(scales + block, blocks - block)));
  }
  const int repeats = product.input.run_length / kBlockStep;
  spread[blocks * repeats] = 0;
  if (repeats == 1) return;
  for (int step = blocks * repeats - 1; step > 0; --step) spread[step] = spread[step / repeats];
}

template <typename Words, typename Writer, Number kType>
NEVER_INLINE void MultiplyInDots(const Product& given, Range rows, Range units, char* scratch) {
  using Sums = typename Words::Sums;
  const Product product = given;
  const ProductInput& input = product.input;
  const int64_t scales_stride = RoundUp(product.depth() / kBlockStep + 1, kLanes);
  float* block_scales = reinterpret_cast<float*>(scratch);

  for (int64_t first_unit = units.first; first_unit < units.end; first_unit += kLanes) {
    const int count = Least<int64_t>(units.end - first_unit, kLanes);
    for (int lane = 0; Words::kHasBlocks && lane < count; ++lane) {
      SpreadBlockScales(product, first_unit + lane, block_scales + lane * scales_stride);
    }
    const Writer writer(product, first_unit);
    for (int64_t row = rows.first; row < rows.end; ++row) {
      const int32_t zero = Writer::kZeroVariesByRow ? input.row_zeros[row] : input.zero;
      Ints square[kLanes];
      for (int lane = count; lane < kLanes; ++lane) square[lane] = 0;
      for (int lane = 0; lane < count; ++lane) {
        const int64_t first = (first_unit + lane) * product.weights.unit_stride;
        square[lane] = Reinterpret<Ints>(
            Dot<Words, kType>(input.values + row * input.row_stride, zero, product.weights.values,
                              first, product.depth(), block_scales + lane * scales_stride));
      }
      Transpose(square);
      Sums sums = writer.Start();
      UNROLLED for (int lane = 0; lane < kLanes; ++lane)
        sums += Reinterpret<Sums>(square[lane]);
      writer.Write(row, sums);
    }
  }
  Writer::Finish(product.output, rows, units);
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_DOTS_H_
