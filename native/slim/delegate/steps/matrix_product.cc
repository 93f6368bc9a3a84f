#include "delegate/steps/matrix_product.h"

namespace tflite_builder::delegate {

Matrices::Matrices(const Value& value)
    : count(CountOf(value.shape, 0, value.rank() - 2)),
      rows(value.shape[value.rank() - 2]),
      columns(value.width()),
      starts{0, {{count, rows * columns}}},
      row_stride(columns) {}

vector::ProductInput Matrices::AsInput(const Value& value, int64_t matrix) const {
  vector::ProductInput input;
  input.values = value.bytes + starts.PositionOf(matrix) * sizeof(float);
  input.rows = rows;
  input.row_stride = row_stride * sizeof(float);
  input.run_length = columns;
  return input;
}

vector::ProductWeights Matrices::AsWeights(const Value& value, int64_t matrix) const {
  return {value.values<float>() + starts.PositionOf(matrix), vector::Number::kFloat, columns,
          column_stride, row_stride};
}

MatrixProduct::MatrixProduct(Value* left, Value* right, Value* output)
    : Step("Matrix product", {left, right}, output),
      left(*left),
      right(*right),
      kernels_(FOR_THIS_PROCESSOR(vector::FloatProduct)()) {
  kind = Kind::kMatrixProduct;
}

vector::Product MatrixProduct::ProductOf(int64_t matrix) const {
  float* results = output->values<float>() + matrix * left.rows * right.columns;
  return {left.AsInput(*inputs[0], matrix),
          right.AsWeights(*inputs[1], matrix),
          {results, vector::Number::kFloat, right.columns}};
}

Step::Needs MatrixProduct::Plan() {
  vector::Product sizes;
  sizes.input.run_length = left.columns;
  return {0, 0, kernels_.panel_size(sizes)};
}

bool MatrixProduct::Run(const vector::Workers& workers, char*) {
  if (left.count < workers.count()) {
    for (int64_t matrix = 0; matrix < left.count; ++matrix)
      Multiply(kernels_, ProductOf(matrix), workers);
    return true;
  }
  const int64_t cycles_each =
      left.rows * left.columns * right.columns / vector::kMultipliesPerCycle;
  workers.Share(left.count, cycles_each, [&](vector::Range matrices, char* scratch) {
    for (int64_t matrix = matrices.first; matrix < matrices.end; ++matrix) {
      kernels_.multiply(ProductOf(matrix), {0, left.rows}, {0, right.columns}, scratch);
    }
  });
  return true;
}

}  // namespace tflite_builder::delegate
