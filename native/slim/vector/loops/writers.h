// A Writer turns the sums of one vector of units into output:
//
// - Start gives the value from which the sums count.
// - Write stores the sums of one row.
// - Finish is called for each part of the output once it has been written.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_WRITERS_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_WRITERS_H_

#include "vector/loops/lanes.h"
#include "vector/product.h"

namespace tflite_builder::vector {
namespace {

// Returns some values of an array that has one for each unit. A missing array holds zeros.
template <typename Value>
ALWAYS_INLINE Vector<Value> OfUnits(const void* values, Range units) {
  return values ? LoadFirst(static_cast<const Value*>(values) + units.first, units.size())
                : Vector<Value>(0);
}

class FloatWriter {
 public:
  static constexpr bool kZeroVariesByRow = false;

  FloatWriter() = default;
  ALWAYS_INLINE FloatWriter(const Product& product, int64_t first_unit)
      : FloatWriter(product.output, {first_unit, product.weights.units}) {}
  ALWAYS_INLINE FloatWriter(const ProductOutput& output, Range units)
      : bias_(OfUnits<float>(output.bias, units)), output_(&output), units_(units) {}

  ALWAYS_INLINE Floats Start() const { return bias_; }

  ALWAYS_INLINE void Write(int64_t row, Floats sums) const {
    const int64_t position = row * output_->row_stride + units_.first;
    if (const int64_t left = output_->addend_width - units_.first; left > 0) {
      sums += LoadFirst(output_->addend + row * output_->addend_width + units_.first, left);
    }
    Floats results = Clamp(sums, output_->lowest, output_->highest);
    if (output_->slopes) {
      results = results < 0.0f ? results * OfUnits<float>(output_->slopes, units_) : results;
    }
    StoreFirst(static_cast<float*>(output_->values) + position, units_.size(), results);
  }

  static ALWAYS_INLINE void Finish(const ProductOutput& output, Range rows, Range units) {
    if (output.activation == Activation::kNone) return;
    float* values = static_cast<float*>(output.values) + rows.first * output.row_stride;
    Activate<kThisSet>(output.activation,
                       {values, values, rows.size(), output.row_stride, units.first, units.end});
  }

 private:
  Floats bias_;
  const ProductOutput* output_;
  Range units_;
};

// Scales sums by floats, and stores them as int8.
class Int8Writer {
 public:
  static constexpr bool kZeroVariesByRow = false;

  Int8Writer() = default;
  ALWAYS_INLINE Int8Writer(const Product& product, int64_t first_unit)
      : Int8Writer(product.output, {first_unit, product.weights.units}) {}
  ALWAYS_INLINE Int8Writer(const ProductOutput& output, Range units)
      : bias_(OfUnits<int32_t>(output.bias, units)),
        scales_(OfUnits<float>(output.scales, units)),
        output_(&output),
        units_(units) {}

  ALWAYS_INLINE Ints Start() const { return bias_; }

  ALWAYS_INLINE void Write(int64_t row, Ints sums) const { Write(row, Convert<Floats>(sums)); }

  ALWAYS_INLINE void Write(int64_t row, Floats sums) const {
    const int32_t zero_point = output_->zero_point;
    const Floats steps =
        Clamp(sums * scales_, output_->lowest - zero_point, output_->highest - zero_point);
    int8_t* target =
        static_cast<int8_t*>(output_->values) + row * output_->row_stride + units_.first;
    StoreFirst(target, units_.size(), Convert<Vector<int8_t>>(Round(steps) + zero_point));
  }

  static ALWAYS_INLINE void Finish(const ProductOutput&, Range, Range) {}

 private:
  Ints bias_;
  Floats scales_;
  const ProductOutput* output_;
  Range units_;
};

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_WRITERS_H_
