#include <numeric>

#include "matrices/resources.h"

namespace tflite_builder::matrices {
namespace {

using vector::Number;

Number TypeOf(const AnyMatrix& matrix) {
  if (matrix.value_size == 1) return matrix.is_signed ? Number::kInt8 : Number::kUint8;
  return matrix.value_size == 2 ? Number::kInt16 : Number::kInt32;
}

vector::ProductKernels KernelsFor(Number input) {
  [[maybe_unused]] const vector::InstructionSet best = vector::BestInstructionSet();
  [[maybe_unused]] const bool has_bytes = input != Number::kInt16;
#if defined(__x86_64__)
  if (best == vector::kAvx512 && has_bytes) return vector::FixedPointProduct<vector::kAvx512>();
  if (best != vector::kBaseline) return vector::FixedPointProduct<vector::kAvx2>();
#elif defined(__aarch64__)
  if (best == vector::kArmDot && has_bytes) return vector::FixedPointProduct<vector::kArmDot>();
#endif
  return vector::FixedPointProduct<vector::kBaseline>();
}

int64_t SumOf(Number type, const char* values, int64_t count) {
  const auto sum = [count](const auto* typed) {
    return std::accumulate(typed, typed + count, uint32_t{0});
  };
  if (type == Number::kInt16) return sum(reinterpret_cast<const int16_t*>(values));
  if (type == Number::kUint8) return sum(reinterpret_cast<const uint8_t*>(values));
  return sum(reinterpret_cast<const int8_t*>(values));
}

}  // namespace

void MultiplyIntegers(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
                      Context& context, const AnyMatrix& result) {
  Operands operands(left, right, scaling, result);
  vector::Product& product = operands.product();
  vector::ProductInput& input = product.input;
  const vector::ProductKernels kernels = KernelsFor(TypeOf(right));
  const int64_t depth = product.depth();

  product.weights.type = TypeOf(left);
  product.output.type = TypeOf(result);
  product.output.zero_point = result.zero_point;
  product.output.shares_multiplier = !scaling.multipliers;
  product.output.multipliers = scaling.multipliers ? scaling.multipliers : &scaling.multiplier;
  product.output.exponents = scaling.multipliers ? scaling.exponents : &scaling.exponent;

  // The loops take 128 from weights of uint8, and know of no other zero point of theirs.
  const int32_t weights_zero = left.is_signed ? left.zero_point : left.zero_point + INT8_MIN;
  std::vector<int32_t> row_excess(weights_zero == 0 ? 0 : input.rows);
  if (weights_zero != 0) input.row_excess = row_excess.data();

  Context::Resources& resources = context.resources();
  const int64_t converted_stride = depth * kernels.input_value_size;
  RequireMemory(resources.input.Reserve(input.rows * converted_stride));
  resources.workers.Share(input.rows, depth / 8, [&](vector::Range rows, char*) {
    kernels.convert(TypeOf(right), right.zero_point, input.values + rows.first * input.row_stride,
                    rows.size() * depth, resources.input.bytes() + rows.first * converted_stride);
    for (int64_t row = rows.first; weights_zero != 0 && row < rows.end; ++row) {
      const int64_t sum = SumOf(TypeOf(right), input.values + row * input.row_stride, depth);
      row_excess[row] = weights_zero * (sum - depth * right.zero_point);
    }
  });
  input.zero = kernels.convert(TypeOf(right), right.zero_point, nullptr, 0, nullptr);
  input.values = resources.input.bytes();
  input.row_stride = converted_stride;
  operands.Multiply(kernels, context);
}

}  // namespace tflite_builder::matrices
