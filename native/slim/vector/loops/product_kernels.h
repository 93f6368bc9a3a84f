// Puts the ProductKernels together, for some words, a Writer and the types of weights.
#ifndef TFLITE_BUILDER_VECTOR_LOOPS_PRODUCT_KERNELS_H_
#define TFLITE_BUILDER_VECTOR_LOOPS_PRODUCT_KERNELS_H_

#include "vector/loops/dots.h"
#include "vector/loops/tiles.h"
#include "vector/loops/writers.h"

namespace tflite_builder::vector {
namespace {

template <typename Words, typename Writer, Number kType>
ALWAYS_INLINE void MultiplyPart(const Product& product, Range rows, Range units, char* scratch) {
  const bool rows_are_plain =
      product.input.line_stride == 0 && (Words::kHasBlocks || product.input.runs == 1);
  const bool weights_are_plain = !product.weights.panels && product.weights.depth_stride == 1;
  if (product.input.rows <= kMostRowsWithoutPanels && rows_are_plain && weights_are_plain) {
    MultiplyInDots<Words, Writer, kType>(product, rows, units, scratch);
  } else {
    MultiplyInTiles<Words, Writer, kType>(product, rows, units, scratch);
  }
}

template <typename Words, typename Writer, Number... kTypes>
ALWAYS_INLINE ProductKernels KernelsFor() {
  ProductKernels kernels = {kPanelUnits, kTileRows<Words>, kWordSize / Words::kValues,
                            PanelSize<Words>};
  kernels.pack = [](const Product& product, int64_t first_unit, char* panel) {
    ((product.weights.type == kTypes ? PackPanel<Words, kTypes>(product, first_unit, panel)
                                     : void()),
     ...);
  };
  kernels.multiply = [](const Product& product, Range rows, Range units, char* scratch) {
    ((product.weights.type == kTypes
          ? MultiplyPart<Words, Writer, kTypes>(product, rows, units, scratch)
          : void()),
     ...);
  };
  return kernels;
}

// Returns what is added to an integer of this type to give it the form of ProductInput.
constexpr int32_t InputShift(Number type, int32_t zero_point) {
  if (!IntegerWords::kKeepsZeroPoint) return -zero_point;
  const int32_t to_signed = type == Number::kUint8 ? INT8_MIN : 0;
  return std::is_signed_v<IntegerWords::Input> ? to_signed : to_signed - INT8_MIN;
}

template <typename Value>
ALWAYS_INLINE void Shift(const Value* __restrict values, int64_t count, int32_t shift,
                         IntegerWords::Input* __restrict shifted) {
  constexpr int kCount = kLanes * IntegerWords::kValues;
  using Shifted = Vector<std::make_unsigned_t<IntegerWords::Input>, kCount>;
  for (int64_t first = 0; first < count; first += kCount) {
    const int64_t left = count - first;
    const auto loaded = LoadUpTo<Vector<Value, kCount>>(values + first, left * sizeof(Value));
    StoreUpTo(shifted + first, left * sizeof(*shifted), Convert<Shifted>(loaded) + Shifted(shift));
  }
}

inline int32_t ConvertInput(Number type, int32_t zero_point, const void* values, int64_t count,
                            char* input) {
  const int32_t shift = InputShift(type, zero_point);
  auto* shifted = reinterpret_cast<IntegerWords::Input*>(input);
  if (type == Number::kInt8) Shift(static_cast<const int8_t*>(values), count, shift, shifted);
  if (type == Number::kUint8) Shift(static_cast<const uint8_t*>(values), count, shift, shifted);
  if constexpr (!kMultipliesBytes) {
    if (type == Number::kInt16) Shift(static_cast<const int16_t*>(values), count, shift, shifted);
  }
  return zero_point + shift;
}

}  // namespace
}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_LOOPS_PRODUCT_KERNELS_H_
