// The matrix product behind dense layers, convolutions and attention.
//
// Each row of the input meets each unit's weights, which gives one value of the output. Weights
// are read where the model has them. A few units at a time are rearranged into a panel, in which
// one vector holds the same position of neighbouring units.
#ifndef TFLITE_BUILDER_VECTOR_PRODUCT_H_
#define TFLITE_BUILDER_VECTOR_PRODUCT_H_

#include <cstdint>

#include "vector/activation.h"
#include "vector/instruction_sets.h"
#include "vector/workers.h"

namespace tflite_builder::vector {

enum class Number { kFloat, kInt4, kInt8, kUint8, kInt16, kInt32 };

// Integers are in the form that ProductKernels::convert or ProductKernels::quantize gives them.
// Strides and offsets are in bytes.
struct ProductInput {
  const char* values = nullptr;
  int64_t rows = 0;
  int64_t row_stride = 0;

  // A convolution's rows are windows of an image, so they come in lines, and those in images.
  int64_t rows_per_line = INT64_MAX;
  int64_t line_stride = 0;
  int64_t lines_per_image = INT64_MAX;
  int64_t image_stride = 0;

  // A row consists of runs of neighbouring values, such as the lines of a window.
  int runs = 1;
  int64_t run_length = 0;
  const int64_t* run_offsets = &kOnlyRun;

  int32_t zero = 0;                     // This integer stands for 0 in every row.
  const int32_t* row_zeros = nullptr;   // Quantised floats have such an integer for each row.
  const float* row_scales = nullptr;    // They also have a scale.
  const int32_t* row_excess = nullptr;  // Weights with a zero point add this to a row's sums.

  static constexpr int64_t kOnlyRun = 0;
};

// Strides are in values. One of the two is 1, and for integers that is `depth_stride`.
struct ProductWeights {
  const void* values = nullptr;
  Number type = Number::kFloat;
  int64_t units = 0;
  int64_t unit_stride = 0;
  int64_t depth_stride = 1;
  // Blockwise weights have a float16 scale for each run of each unit.
  const uint16_t* block_scales = nullptr;
  // If this is set, it holds all the panels, and `values` is not read.
  const char* panels = nullptr;
};

struct ProductOutput {
  void* values = nullptr;
  Number type = Number::kFloat;
  int64_t row_stride = 0;      // This is in values.
  const void* bias = nullptr;  // This is float for an output of floats, and else int32.
  float lowest = -__builtin_inff();
  float highest = __builtin_inff();

  // Floats get `addend` before the limits, and PReLU's slopes or `activation` after them. The
  // addend has a row for each of theirs, but may lack the last columns.
  const float* addend = nullptr;
  int64_t addend_width = 0;
  const float* slopes = nullptr;
  Activation activation = Activation::kNone;

  // Sums of integers are scaled for each unit: by a float, or else in fixed point.
  const float* scales = nullptr;
  const int32_t* multipliers = nullptr;
  const int32_t* exponents = nullptr;
  bool shares_multiplier = false;
  int32_t zero_point = 0;
};

struct Product {
  int64_t depth() const { return input.runs * input.run_length; }

  ProductInput input;
  ProductWeights weights;
  ProductOutput output;
};

// A core does about this many multiplications in a cycle.
constexpr int kMultipliesPerCycle = 16;

// So few rows meet the weights where they lie, since making panels would take longer than that.
constexpr int kMostRowsWithoutPanels = 3;

// The functions for one kind of arithmetic, in one instruction set.
struct ProductKernels {
  int panel_units;
  int tile_rows;
  int input_value_size;
  int64_t (*panel_size)(const Product& product);
  void (*pack)(const Product& product, int64_t first_unit, char* panel);
  // The units start with a panel's first. The scratch memory has room for one panel.
  void (*multiply)(const Product& product, Range rows, Range units, char* scratch);

  // Copies integers into the form of ProductInput, and returns the one that stands for 0.
  int32_t (*convert)(Number type, int32_t zero_point, const void* values, int64_t count,
                     char* input);
  // Rounds a row of floats to 256 steps, in that same form.
  void (*quantize)(const float* values, int64_t count, char* input, float& scale, int32_t& zero);
};

// Floats meet floats.
template <InstructionSet>
ProductKernels FloatProduct();
// Quantised floats meet int8 or int4, and give floats.
template <InstructionSet>
ProductKernels DynamicProduct();
// The same, for int4 weights with a scale for each block. A block is a multiple of 32 values.
template <InstructionSet>
ProductKernels BlockwiseProduct();
// Int8 meets int8, and is scaled by floats, as XNNPACK does it.
template <InstructionSet>
ProductKernels Int8Product();
// Integers meet bytes, and are scaled in fixed point, as the built-in kernels expect.
// Only kBaseline and kAvx2 take an input of int16.
template <InstructionSet>
ProductKernels FixedPointProduct();

// Computes the whole product. The workers' scratch memory must have room for one panel.
void Multiply(const ProductKernels& kernels, const Product& product, const Workers& workers);

// Returns the size of ProductWeights::panels.
int64_t SizeOfAllPanels(const ProductKernels& kernels, const Product& product);
void PackAllPanels(const ProductKernels& kernels, const Product& product, char* panels);

}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_PRODUCT_H_
