// Multiplies rows by panels. A tile is as many rows as keep their sums in registers.
//
// A Writer, as in writers.h, turns the sums of one vector of units into output.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_TILES_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_TILES_H_

#include "vector/loops/panels.h"

namespace tflite_builder::vector {
namespace {

#if defined(__aarch64__) || defined(__AVX512VNNI__)
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = 16;
#endif

// Blockwise weights need two sums for each value of the output.
template <typename Words>
constexpr int kTileRows =
    Words::kHasBlocks ? (kRegisters == 32 ? 6 : 4) : (kRegisters == 32 ? 8 : 6);

// So many rows meet one panel after another. Small weights take fewer at a time, so that the rows
// stay in the first cache as well.
constexpr int kMostBlockRows = 528;
constexpr int kBlockRowsForSmallWeights = 48;
constexpr int64_t kSmallWeights = 96 << 10;

struct Panel {
  const Ints* weight_sums;
  const char* words;
  int64_t stride;  // This many bytes lie between the pairs of neighbouring words.
  int64_t first_unit;
};

// The weights of the next panel are fetched from memory, little by little, while this one is used.
struct Prefetch {
  const char* next;
  int64_t step;
};

template <typename Words, typename Writer, int kRows, int kVectors>
ALWAYS_INLINE void MultiplyTile(const Product& product, const Panel& panel,
                                const Writer (&writers)[kVectors], int64_t first_row,
                                const char* const* row_starts, Prefetch& prefetch) {
  using Sums = typename Words::Sums;
  const ProductInput& input = product.input;
  Sums sums[kRows][kVectors];
  const char* rows[kRows];
  UNROLLED for (int row = 0; row < kRows; ++row) {
    rows[row] = row_starts[row];
    UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
      sums[row][vector] = writers[vector].Start();
      if constexpr (Words::kKeepsZeroPoint) {
        const int32_t zero =
            Writer::kZeroVariesByRow ? input.row_zeros[first_row + row] : input.zero;
        sums[row][vector] -=
            Reinterpret<Sums>(panel.weight_sums[vector]) * Convert<Sums>(Ints(zero));
      }
    }
  }

  const int64_t run_size = WordsPerRun<Words>(product) * kWordSize;
  const char* words = panel.words;
  const auto add_run = [&](int run, auto& run_sums) __attribute__((always_inline)) {
    int64_t offset = input.run_offsets[run];
    const int64_t end = offset + run_size;
    do {
      __builtin_prefetch(prefetch.next, /*for_writing=*/0, /*second_cache=*/2);
      prefetch.next += prefetch.step;
      UNROLLED for (int row = 0; row < kRows; ++row) {
        const Ints word = Load<int32_t>(rows[row] + offset);
        UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
          const Ints weights = Load<Ints>(words + vector * sizeof(Ints));
          run_sums[row][vector] = Words::MultiplyAdd(run_sums[row][vector], word, weights);
        }
      }
      words += panel.stride;
      offset += kWordSize;
    } while (offset != end);
  };

  for (int run = 0; run < input.runs; ++run) {
    if constexpr (Words::kHasBlocks) {
      const int64_t all_words = input.runs * WordsPerRun<Words>(product);
      const char* scales = panel.words + (all_words + run) * sizeof(VectorPair);
      Ints block_sums[kRows][kVectors] = {};
      add_run(run, block_sums);
      UNROLLED for (int row = 0; row < kRows; ++row) {
        UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
          const Floats scale = Load<Floats>(scales + vector * sizeof(Floats));
          sums[row][vector] += Convert<Floats>(block_sums[row][vector]) * scale;
        }
      }
    } else {
      add_run(run, sums);
    }
  }

  UNROLLED for (int row = 0; row < kRows; ++row) {
    UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
      writers[vector].Write(first_row + row, sums[row][vector]);
    }
  }
  const Range units = {panel.first_unit,
                       Least(panel.first_unit + kPanelUnits, product.weights.units)};
  Writer::Finish(product.output, {first_row, first_row + kRows}, units);
}

template <typename Words, typename Writer, int kVectors>
NEVER_INLINE void MultiplyPanel(const Product& given, const Panel panel, Range rows,
                                const char* const* row_starts, Prefetch prefetch) {
  // The compiler knows that no store changes a local copy, so it need not read the fields again.
  const Product product = given;
  Writer writers[kVectors];
  UNROLLED for (int vector = 0; vector < kVectors; ++vector) {
    writers[vector] = Writer(product, panel.first_unit + vector * kLanes);
  }
  int64_t row = rows.first;
  const auto take_tiles = [&](auto height) __attribute__((always_inline)) {
    for (; row + height <= rows.end; row += height) {
      const char* const* starts = row_starts + (row - rows.first);
      MultiplyTile<Words, Writer, height, kVectors>(product, panel, writers, row, starts, prefetch);
    }
  };
  take_tiles(std::integral_constant<int, kTileRows<Words>>());
  // Elsewhere XNNPACK does most products, so this tile would not repay its bytes.
  if constexpr (kThisSet == kAvx2 || kThisSet == kAvx512) {
    take_tiles(std::integral_constant<int, kTileRows<Words> / 2>());
  }
  take_tiles(std::integral_constant<int, 1>());
}

ALWAYS_INLINE void FindRowStarts(const ProductInput input, Range rows, const char** starts) {
  int64_t column = rows.first % input.rows_per_line;
  int64_t line = rows.first / input.rows_per_line % input.lines_per_image;
  int64_t image = rows.first / input.rows_per_line / input.lines_per_image;
  for (int64_t left = rows.size(); left > 0; column = 0) {
    const char* line_start = input.values + image * input.image_stride + line * input.line_stride;
    const int64_t end = column + Least(left, input.rows_per_line - column);
    left -= end - column;
    for (; column < end; ++column) *starts++ = line_start + column * input.row_stride;
    if (++line < input.lines_per_image) continue;
    line = 0;
    ++image;
  }
}

template <typename Words, typename Writer, Number kType>
ALWAYS_INLINE void MultiplyBlock(const Product& product, Range rows, Range units, char* scratch) {
  const ProductWeights& weights = product.weights;
  const char* row_starts[kMostBlockRows];
  FindRowStarts(product.input, rows, row_starts);
  const int64_t panel_size = PanelSize<Words>(product);
  const int64_t steps = DivideRoundingUp(rows.size(), kTileRows<Words>) * product.input.runs *
                        WordsPerRun<Words>(product);

  for (int64_t unit = units.first; unit < units.end; unit += kPanelUnits) {
    const char* packed =
        weights.panels ? weights.panels + unit / kPanelUnits * panel_size : scratch;
    Panel panel = {reinterpret_cast<const Ints*>(packed), packed + sizeof(VectorPair),
                   sizeof(VectorPair), unit};
    Prefetch prefetch = {packed, 0};
    const bool has_next = unit + kPanelUnits < weights.units;
    if (weights.panels) {
      if (has_next) prefetch = {packed + panel_size, DivideRoundingUp(panel_size, steps)};
    } else if (weights.depth_stride == 1) {
      PackPanel<Words, kType>(product, unit, scratch);
      const int64_t stored_size = StoredSize(kType, kPanelUnits * weights.unit_stride);
      const char* next =
          static_cast<const char*>(weights.values) + (unit / kPanelUnits + 1) * stored_size;
      if (has_next) prefetch = {next, DivideRoundingUp(stored_size, steps)};
    } else if (rows.size() <= kMostRowsWithoutPanels && weights.units % kLanes == 0) {
      // Floats with their units side by side are as good as a panel.
      panel.words = reinterpret_cast<const char*>(static_cast<const float*>(weights.values) + unit);
      panel.stride = weights.depth_stride * sizeof(float);
    } else {
      PackPanel<Words, kType>(product, unit, scratch);
    }

    if (weights.units - unit > kLanes) {
      MultiplyPanel<Words, Writer, 2>(product, panel, rows, row_starts, prefetch);
    } else {
      MultiplyPanel<Words, Writer, 1>(product, panel, rows, row_starts, prefetch);
    }
  }
}

template <typename Words, typename Writer, Number kType>
ALWAYS_INLINE void MultiplyInTiles(const Product& product, Range rows, Range units, char* scratch) {
  const int64_t weights_size = units.size() * product.depth() * kWordSize / Words::kValues;
  const bool has_small_weights = product.weights.panels && weights_size <= kSmallWeights;
  const int64_t blocks =
      DivideRoundingUp(rows.size(), has_small_weights ? kBlockRowsForSmallWeights : kMostBlockRows);
  const int64_t block_rows = RoundUp(DivideRoundingUp(rows.size(), blocks), kTileRows<Words>);
  for (int64_t first = rows.first; first < rows.end; first += block_rows) {
    MultiplyBlock<Words, Writer, kType>(product, {first, Least(first + block_rows, rows.end)},
                                        units, scratch);
  }
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_TILES_H_
