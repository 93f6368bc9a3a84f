// BATCH_MATMUL by weights with a scale for each column, of int16 by int8, and of float16.
#include <algorithm>
#include <vector>

#include "kernels/support/tensors.h"
#include "kernels/weights/inputs.h"
#include "kernels/weights/product.h"

namespace tflite_builder::kernels {
namespace {

// One side of the product, as a stack of matrices. Both sides are read as rows along their depth.
struct Stack {
  Stack(const TfLiteTensor& tensor, bool has_depth_last, int output_rank) : batch(ShapeOf(tensor)) {
    const int rank = batch.size();
    row_axis = has_depth_last ? rank - 2 : rank - 1;
    rows = batch[row_axis];
    depth = batch[has_depth_last ? rank - 1 : rank - 2];
    row_stride = has_depth_last ? depth : 1;
    depth_stride = has_depth_last ? 1 : rows;
    batch.resize(rank - 2);
    batch.insert(batch.begin(), output_rank - rank, 1);
  }

  // Returns the position of the matrix that is broadcast to this index of the output's batch.
  int64_t StartOf(const std::vector<int>& index) const {
    int64_t matrix = 0;
    for (std::size_t axis = 0; axis < batch.size(); ++axis) {
      matrix = matrix * batch[axis] + (batch[axis] == 1 ? 0 : index[axis]);
    }
    return matrix * rows * depth;
  }

  Shape batch;
  int row_axis;
  int rows;
  int depth;
  int64_t row_stride;
  int64_t depth_stride;
};

struct Sides {
  explicit Sides(Node node)
      : rank(std::max(RankOf(node.input(0)), RankOf(node.input(1)))),
        left(node.input(0), !node.options<TfLiteBatchMatMulParams>().adj_x, rank),
        right(node.input(1), node.options<TfLiteBatchMatMulParams>().adj_y, rank) {}

  int rank;
  Stack left;
  Stack right;
};

class BatchMatmul : public Kernel {
 public:
  explicit BatchMatmul(const StoredNode& stored) : product_(stored, Operands{}) {}

  TfLiteStatus Prepare(Node node) override {
    REQUIRE(node, RankOf(node.input(0)) >= 2 && RankOf(node.input(1)) >= 2,
            "Both sides of a matrix product must have at least two axes.");
    const auto [rank, left, right] = Sides(node);
    REQUIRE(node, left.depth == right.depth, "Rows of %d values cannot meet columns of %d.",
            left.depth, right.depth);
    TF_LITE_ENSURE_STATUS(product_.Prepare(node, right.row_axis, kTfLiteActNone));

    Shape shape;
    for (int axis = 0; axis < rank - 2; ++axis) {
      const int left_size = left.batch[axis];
      const int right_size = right.batch[axis];
      REQUIRE(node, left_size == right_size || left_size == 1 || right_size == 1,
              "Batches of %d and of %d matrices cannot be broadcast.", left_size, right_size);
      shape.push_back(left_size == 1 ? right_size : left_size);
    }
    shape.push_back(left.rows);
    shape.push_back(right.rows);
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const auto [rank, left, right] = Sides(node);
    Shape batch = ShapeOf(node.output());
    batch.resize(rank - 2);
    std::vector<int> index(batch.size());
    InputRows rows;
    int64_t output_row = 0;
    do {
      const int64_t left_start = left.StartOf(index);
      const Units units = {0, right.rows, right.row_stride, right.depth_stride,
                           right.StartOf(index)};
      for (int64_t first = 0; first < left.rows; first += rows.count()) {
        rows.Reset(left.rows - first, left.depth);
        for (int row = 0; row < rows.count(); ++row) {
          const int64_t start = left_start + (first + row) * left.row_stride;
          const Span span = {start, left.depth, left.depth_stride};
          rows.scale(row) = product_.ReadInput(node, span, rows.values(row));
        }
        product_.Multiply(node, rows, units, output_row);
        output_row += rows.count();
      }
    } while (Advance(index, batch));
    return kTfLiteOk;
  }

 private:
  Product product_;
};

}  // namespace

TfLiteRegistration* RegisterBatchMatmul() { return RegistrationOf<BatchMatmul>(); }

}  // namespace tflite_builder::kernels
