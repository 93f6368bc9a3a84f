// Products of integers for the built-in kernels.
#include "vector/loops/product_kernels.h"

namespace tflite_builder::vector {
namespace {

class FixedPointWriter {
 public:
  static constexpr bool kZeroVariesByRow = false;

  FixedPointWriter() = default;
  ALWAYS_INLINE FixedPointWriter(const Product& product, int64_t first_unit)
      : output_(product.output),
        row_excess_(product.input.row_excess),
        units_{first_unit, product.weights.units} {
    bias_ = OfUnits<int32_t>(output_.bias, units_);
    const auto of_units = [this](const int32_t* values) {
      return output_.shares_multiplier ? Ints(*values) : OfUnits<int32_t>(values, units_);
    };
    multipliers_ = of_units(output_.multipliers);
    // A multiplier has 31 bits behind its point. The last of those that go is kept for rounding.
    shifts_ = Least(Greatest(30 - of_units(output_.exponents), Ints(0)), Ints(62));
  }

  ALWAYS_INLINE Ints Start() const { return bias_; }

  NEVER_INLINE void Write(int64_t row, Ints sums) const {
    if (row_excess_) sums -= row_excess_[row];
    const int64_t position = row * output_.row_stride + units_.first;
    if (output_.type == Number::kInt32) return StoreAs<int32_t>(position, sums);

    using Wide = Vector<int64_t>;
    const Wide doubled =
        Convert<Wide>(sums) * Convert<Wide>(multipliers_) >> Convert<Wide>(shifts_);
    const Ints steps = Convert<Ints>((doubled + 1) >> 1) + output_.zero_point;
    const Ints clamped = Least(Greatest(steps, Ints(output_.lowest)), Ints(output_.highest));
    if (output_.type == Number::kInt16) return StoreAs<int16_t>(position, clamped);
    StoreAs<uint8_t>(position, clamped);
  }

  static ALWAYS_INLINE void Finish(const ProductOutput&, Range, Range) {}

 private:
  template <typename Value>
  ALWAYS_INLINE void StoreAs(int64_t position, Ints values) const {
    StoreFirst(static_cast<Value*>(output_.values) + position, units_.size(),
               Convert<Vector<Value>>(values));
  }

  Ints bias_;
  Ints multipliers_;
  Ints shifts_;
  ProductOutput output_;
  const int32_t* row_excess_;
  Range units_;
};

}  // namespace

template <>
ProductKernels FixedPointProduct<kThisSet>() {
  ProductKernels kernels =
      KernelsFor<IntegerWords, FixedPointWriter, Number::kInt8, Number::kUint8>();
  kernels.convert = ConvertInput;
  return kernels;
}

}  // namespace tflite_builder::vector
