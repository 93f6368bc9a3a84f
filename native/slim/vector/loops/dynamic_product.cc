// Products of floats that are quantised, row by row, as they come.
#include "vector/loops/product_kernels.h"

namespace tflite_builder::vector {
namespace {

// This rounds as ReadAsSteps in kernels/weights/inputs.h does, and for the same reason.
void QuantizeRow(const float* values, int64_t count, char* input, float& scale, int32_t& zero) {
  Floats lows = 0;
  Floats highs = 0;
  for (int64_t first = 0; first < count; first += kLanes) {
    const Floats loaded = LoadFirst(values + first, count - first);
    lows = Least(lows, loaded);
    highs = Greatest(highs, loaded);
  }
  const float lowest = -GreatestOf(-lows);
  const float highest = GreatestOf(highs);
  const float steps_per_unit = lowest == highest ? 1 : UINT8_MAX / (highest - lowest);
  const int32_t zero_point =
      Round(Clamp(INT8_MIN - lowest * steps_per_unit, INT8_MIN, INT8_MAX))[0];
  const int32_t shift = InputShift(Number::kInt8, zero_point);
  scale = 1 / steps_per_unit;
  zero = zero_point + shift;

  using Input = IntegerWords::Input;
  for (int64_t first = 0; first < count; first += kLanes) {
    const Floats steps = LoadFirst(values + first, count - first) * steps_per_unit;
    const Ints rounded = Round(Clamp(steps, INT8_MIN - zero_point, INT8_MAX - zero_point));
    const auto stored = Convert<Vector<Input>>(rounded + (zero_point + shift));
    StoreFirst(reinterpret_cast<Input*>(input) + first, count - first, stored);
  }
}

template <typename Sums>
class DynamicWriter {
 public:
  static constexpr bool kZeroVariesByRow = true;

  DynamicWriter() = default;
  ALWAYS_INLINE DynamicWriter(const Product& product, int64_t first_unit)
      : floats_(product, first_unit),
        unit_scales_(OfUnits<float>(product.output.scales, {first_unit, product.weights.units})),
        row_scales_(product.input.row_scales) {}

  ALWAYS_INLINE Sums Start() const { return 0; }

  ALWAYS_INLINE void Write(int64_t row, Ints sums) const {
    floats_.Write(row, Convert<Floats>(sums) * row_scales_[row] * unit_scales_ + floats_.Start());
  }

  // The sums of blocks have the weights' scales in them already.
  ALWAYS_INLINE void Write(int64_t row, Floats sums) const {
    floats_.Write(row, sums * row_scales_[row] + floats_.Start());
  }

  static ALWAYS_INLINE void Finish(const ProductOutput& output, Range rows, Range units) {
    FloatWriter::Finish(output, rows, units);
  }

 private:
  FloatWriter floats_;
  Floats unit_scales_;
  const float* row_scales_;
};

}  // namespace

template <>
ProductKernels DynamicProduct<kThisSet>() {
  ProductKernels kernels =
      KernelsFor<IntegerWords, DynamicWriter<Ints>, Number::kInt8, Number::kInt4>();
  kernels.quantize = QuantizeRow;
  return kernels;
}

template <>
ProductKernels BlockwiseProduct<kThisSet>() {
  ProductKernels kernels = KernelsFor<BlockWords, DynamicWriter<Floats>, Number::kInt4>();
  kernels.quantize = QuantizeRow;
  return kernels;
}

}  // namespace tflite_builder::vector
