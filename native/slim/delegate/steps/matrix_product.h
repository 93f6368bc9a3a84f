// Multiplies each matrix of floats in one batch by its fellow in another.
#ifndef TFLITE_BUILDER_DELEGATE_STEPS_MATRIX_PRODUCT_H_
#define TFLITE_BUILDER_DELEGATE_STEPS_MATRIX_PRODUCT_H_

#include "delegate/layout.h"
#include "delegate/operation.h"
#include "vector/product.h"

namespace tflite_builder::delegate {

// Says where a batch of matrices lies within a value. One of the two strides is 1.
struct Matrices {
  // These are the matrices of a tensor that is stored in order.
  explicit Matrices(const Value& value);

  // Returns one of the matrices, as the left or the right factor of a product.
  vector::ProductInput AsInput(const Value& value, int64_t matrix) const;
  vector::ProductWeights AsWeights(const Value& value, int64_t matrix) const;

  int64_t count;
  int64_t rows;
  int64_t columns;
  Layout starts;
  int64_t row_stride;
  int64_t column_stride = 1;
};

class MatrixProduct : public Step {
 public:
  MatrixProduct(Value* left, Value* right, Value* output);

  Needs Plan() override;
  bool Run(const vector::Workers& workers, char* scratch) override;

  Matrices left;
  Matrices right;

 private:
  vector::Product ProductOf(int64_t matrix) const;

  const vector::ProductKernels kernels_;
};

}  // namespace tflite_builder::delegate

#endif  // TFLITE_BUILDER_DELEGATE_STEPS_MATRIX_PRODUCT_H_
