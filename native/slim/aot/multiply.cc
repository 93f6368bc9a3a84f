// Products of float matrices, through Eigen. runtime.h has a plain loop for the other types.
#include "Eigen/Core"
#include "aot/runtime.h"

namespace tflite_builder::aot {

void Multiply(const Product& product, float* out, const float* lhs, const float* rhs) {
  using Stride = Eigen::OuterStride<>;
  using Operand = Eigen::Map<const Eigen::MatrixXf, 0, Stride>;
  Eigen::Map<Eigen::MatrixXf, 0, Stride> result(out, product.m, product.n, Stride(product.out_stride));

  const auto multiply_by_rhs = [&](const auto& left) {
    if (product.transpose_rhs) {
      result.noalias() = left * Operand(rhs, product.n, product.k, Stride(product.rhs_stride)).transpose();
    } else {
      result.noalias() = left * Operand(rhs, product.k, product.n, Stride(product.rhs_stride));
    }
  };
  if (product.transpose_lhs) {
    multiply_by_rhs(Operand(lhs, product.k, product.m, Stride(product.lhs_stride)).transpose());
  } else {
    multiply_by_rhs(Operand(lhs, product.m, product.k, Stride(product.lhs_stride)));
  }
}

}  // namespace tflite_builder::aot
