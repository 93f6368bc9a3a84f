#include "kernels/weights/sparse_rows.h"

#include <algorithm>

#include "kernels/weights/numbers.h"

namespace tflite_builder::kernels {
namespace {

// These are the stored dimensions. The last is absent if every run is a single value.
constexpr int kRows = 0;
constexpr int kRuns = 1;
constexpr int kWithinRun = 2;

int RunLength(const TfLiteSparsity& sparsity) {
  return sparsity.dim_metadata_size > kWithinRun ? sparsity.dim_metadata[kWithinRun].dense_size : 1;
}

bool IsStoredByRows(const TfLiteSparsity& sparsity) {
  constexpr int kInOrder[] = {kRows, kRuns, kWithinRun};
  constexpr int kAlongRows[] = {1};
  const int dimensions = sparsity.dim_metadata_size;
  const bool has_runs =
      dimensions == 3 && TfLiteIntArrayEqualsArray(sparsity.block_map, 1, kAlongRows);
  return (dimensions == 2 || has_runs) &&
         TfLiteIntArrayEqualsArray(sparsity.traversal_order, dimensions, kInOrder) &&
         sparsity.dim_metadata[kRows].format == kTfLiteDimDense &&
         sparsity.dim_metadata[kRuns].format == kTfLiteDimSparseCSR && RunLength(sparsity) > 0;
}

bool StaysInside(const TfLiteTensor& matrix) {
  const TfLiteIntArray& starts = *matrix.sparsity->dim_metadata[kRuns].array_segments;
  const TfLiteIntArray& runs = *matrix.sparsity->dim_metadata[kRuns].array_indices;
  const int run_length = RunLength(*matrix.sparsity);
  const int rows = matrix.dims->data[0];
  const int runs_per_row = matrix.dims->data[1] / run_length;
  const auto is_in_row = [&](int run) { return 0 <= run && run < runs_per_row; };
  return rows >= 0 && starts.size - 1 == rows && starts.data[0] == 0 &&
         starts.data[rows] == runs.size && std::is_sorted(starts.data, starts.data + starts.size) &&
         std::all_of(runs.data, runs.data + runs.size, is_in_row) &&
         static_cast<uint64_t>(runs.size) * run_length <= matrix.bytes;
}

}  // namespace

TfLiteStatus CheckSparseRows(Node node, const TfLiteTensor& matrix) {
  REQUIRE(node, IsStoredByRows(*matrix.sparsity),
          "Sparse weights must be stored row by row, in blocks of one row.");
  REQUIRE(node, StaysInside(matrix), "The indices of the sparse weights do not fit their shape.");
  return kTfLiteOk;
}

void ReadSparseRow(const TfLiteTensor& matrix, int row, int16_t* values) {
  const TfLiteDimensionMetadata& runs = matrix.sparsity->dim_metadata[kRuns];
  const int* starts = runs.array_segments->data;
  const int64_t length = RunLength(*matrix.sparsity);
  std::fill_n(values, matrix.dims->data[1], 0);
  for (int run = starts[row]; run < starts[row + 1]; ++run) {
    ReadAsInt16(matrix, {run * length, length}, values + runs.array_indices->data[run] * length);
  }
}

}  // namespace tflite_builder::kernels
