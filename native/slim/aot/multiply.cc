#include "Eigen/Core"
#include "aot/runtime.h"

namespace tflite_builder::aot {

void Multiply(const Product& p, float* out, const float* lhs, const float* rhs) {
  using Stride = Eigen::OuterStride<>;
  using Operand = Eigen::Map<const Eigen::MatrixXf, 0, Stride>;
  Eigen::Map<Eigen::MatrixXf, 0, Stride> result(out, p.m, p.n, Stride(p.out_stride));

  const auto multiply_by_rhs = [&](const auto& left) {
    if (p.transpose_rhs) {
      result.noalias() = left * Operand(rhs, p.n, p.k, Stride(p.rhs_stride)).transpose();
    } else {
      result.noalias() = left * Operand(rhs, p.k, p.n, Stride(p.rhs_stride));
    }
  };
  if (p.transpose_lhs) {
    multiply_by_rhs(Operand(lhs, p.k, p.m, Stride(p.lhs_stride)).transpose());
  } else {
    multiply_by_rhs(Operand(lhs, p.m, p.k, Stride(p.lhs_stride)));
  }
}

}  // namespace tflite_builder::aot
