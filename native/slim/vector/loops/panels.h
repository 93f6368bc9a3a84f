// A panel holds the weights of two vectors of units. It is a list of pairs of vectors:
//
// 1. One pair has the sum of each unit's weights, if the input keeps its zero point.
// 2. Then comes a pair for each word of each run.
// 3. Blockwise weights end with a pair of scales for each run.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_PANELS_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_PANELS_H_

#include "vector/loops/words.h"

namespace tflite_builder::vector {
namespace {

constexpr int kPanelVectors = 2;
constexpr int kPanelUnits = kPanelVectors * kLanes;

using VectorPair = Ints[kPanelVectors];

template <typename Words>
ALWAYS_INLINE int64_t WordsPerRun(const Product& product) {
  return DivideRoundingUp(product.input.run_length, Words::kValues);
}

template <typename Words>
int64_t PanelSize(const Product& product) {
  return (1 + product.input.runs * (WordsPerRun<Words>(product) + Words::kHasBlocks)) *
         sizeof(VectorPair);
}

// Fills one vector of each pair, for some weights of each of the units from `first_unit` on.
template <typename Words, Number kType>
ALWAYS_INLINE void PackRun(const ProductWeights weights, int64_t first_unit, Range run,
                           Ints* target) {
  // Lanes beyond the last unit repeat it. Their sums are never stored.
  const int64_t last_lane = Least<int64_t>(weights.units - first_unit, kLanes) - 1;
  const int64_t first_position = first_unit * weights.unit_stride;
  for (int64_t depth = run.first; depth < run.end; depth += kLanes * Words::kValues) {
    const int64_t left = run.end - depth;
    Ints square[kLanes];
    if (last_lane == kLanes - 1 && left >= kLanes * Words::kValues) {
      UNROLLED for (int lane = 0; lane < kLanes; ++lane) {
        const int64_t position = first_position + lane * weights.unit_stride + depth;
        square[lane] = LoadWeightWords<kType>(weights.values, position, kLanes * Words::kValues);
      }
      Transpose(square);
      UNROLLED for (int word = 0; word < kLanes; ++word)
        target[word * kPanelVectors] = square[word];
    } else {
      Ints edge[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) {
        const int64_t position =
            first_position + Least<int64_t>(lane, last_lane) * weights.unit_stride + depth;
        edge[lane] = LoadWeightWords<kType>(weights.values, position, left);
      }
      Transpose(edge);
      const int64_t words = Least<int64_t>(DivideRoundingUp(left, Words::kValues), kLanes);
      for (int word = 0; word < words; ++word) target[word * kPanelVectors] = edge[word];
    }
    target += kLanes * kPanelVectors;
  }
}

// These floats have their units side by side already.
ALWAYS_INLINE void CopyAcrossUnits(const Product& product, int64_t first_unit, Ints* target) {
  const ProductWeights weights = product.weights;
  const float* source = static_cast<const float*>(weights.values) + first_unit;
  for (int64_t depth = 0, end = product.depth(); depth < end; ++depth) {
    const Floats values =
        LoadFirst(source + depth * weights.depth_stride, weights.units - first_unit);
    target[depth * kPanelVectors] = Reinterpret<Ints>(values);
  }
}

ALWAYS_INLINE Ints SumOfWeights(const Ints* words, int64_t count) {
  // Two chains of additions hide each other's latency.
  Ints even = 0;
  Ints odd = 0;
  for (int64_t word = 0; word < count; word += 2) {
    even = IntegerWords::MultiplyAdd(even, IntegerWords::Repeat(1), words[word * kPanelVectors]);
    if (word + 1 == count) break;
    odd =
        IntegerWords::MultiplyAdd(odd, IntegerWords::Repeat(1), words[(word + 1) * kPanelVectors]);
  }
  return even + odd;
}

// Appends the scales of the blocks, and returns the sum of each unit's real weights.
ALWAYS_INLINE Floats PackBlockScales(const Product& product, int64_t first_unit, Ints* words) {
  const int blocks = product.input.runs;
  const int64_t words_per_block = WordsPerRun<BlockWords>(product);
  const int64_t last_unit = product.weights.units - 1;
  Ints* target = words + blocks * words_per_block * kPanelVectors;
  Floats sums = 0;
  for (int first = 0; first < blocks; first += kLanes) {
    Ints square[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      const uint16_t* scales =
          product.weights.block_scales + Least(first_unit + lane, last_unit) * blocks;
      square[lane] = Reinterpret<Ints>(FromFloat16(LoadFirst(scales + first, blocks - first)));
    }
    Transpose(square);
    for (int block = first; block < Least(first + kLanes, blocks); ++block) {
      const Ints scales = target[block * kPanelVectors] = square[block - first];
      if (!BlockWords::kKeepsZeroPoint) continue;
      const Ints sum =
          SumOfWeights(words + block * words_per_block * kPanelVectors, words_per_block);
      sums += Convert<Floats>(sum) * Reinterpret<Floats>(scales);
    }
  }
  return sums;
}

template <typename Words, Number kType>
void PackPanel(const Product& product, int64_t first_unit, char* panel) {
  const int64_t words_per_run = WordsPerRun<Words>(product);
  // Each run starts with a new word. If all do so anyway, they are packed as one.
  const bool is_seamless = product.input.run_length % Words::kValues == 0;
  const int64_t length = is_seamless ? product.depth() : product.input.run_length;

  for (int vector = 0; vector < kPanelVectors; ++vector) {
    const int64_t unit = first_unit + vector * kLanes;
    if (unit >= product.weights.units) break;
    Ints* sums = reinterpret_cast<Ints*>(panel) + vector;
    Ints* words = sums + kPanelVectors;
    if (kType == Number::kFloat && product.weights.depth_stride != 1) {
      CopyAcrossUnits(product, unit, words);
      continue;
    }
    for (int64_t run = 0; run * length < product.depth(); ++run) {
      Ints* target = words + run * words_per_run * kPanelVectors;
      PackRun<Words, kType>(product.weights, unit, {run * length, (run + 1) * length}, target);
    }
    if constexpr (Words::kHasBlocks) {
      *sums = Reinterpret<Ints>(PackBlockScales(product, unit, words));
    } else if constexpr (Words::kKeepsZeroPoint) {
      *sums = SumOfWeights(words, product.input.runs * words_per_run);
    }
  }
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_PANELS_H_
