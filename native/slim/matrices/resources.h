#ifndef TFLITE_BUILDER_MATRICES_RESOURCES_H_
#define TFLITE_BUILDER_MATRICES_RESOURCES_H_

#include "matrices/back_end.h"
#include "vector/product.h"

namespace tflite_builder::matrices {

struct Context::Resources {
  ~Resources() { pthreadpool_destroy(workers.pool()); }

  int thread_count = 1;
  vector::Workers workers;
  vector::Buffer input;
  vector::Buffer panels;
};

// The built-in kernels cannot be told of a failure, so this ends the program as `new` would.
void RequireMemory(bool is_reserved);

// Gives a matrix the order that the loops need. The built-in kernels all pass that order already.
class InOrder {
 public:
  InOrder(const AnyMatrix& matrix, Order order);

  char* values() { return copy_.empty() ? static_cast<char*>(matrix_.values) : copy_.data(); }

  // Passes on what was written to `values`.
  void WriteBack();

 private:
  const AnyMatrix& matrix_;
  std::vector<char> copy_;
};

// The left matrix holds the weights, and each column of the right one is a row of input.
class Operands {
 public:
  Operands(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
           const AnyMatrix& result);

  vector::Product& product() { return product_; }

  void Multiply(const vector::ProductKernels& kernels, Context& context);

 private:
  InOrder weights_;
  InOrder input_;
  InOrder output_;
  vector::Product product_;
};

}  // namespace tflite_builder::matrices

#endif  // TFLITE_BUILDER_MATRICES_RESOURCES_H_
