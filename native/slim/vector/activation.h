// Functions of single floats, which a product can apply while its results are still in the cache.
#ifndef TFLITE_BUILDER_VECTOR_ACTIVATION_H_
#define TFLITE_BUILDER_VECTOR_ACTIVATION_H_

#include <cstdint>

#include "vector/instruction_sets.h"

namespace tflite_builder::vector {

enum class Activation { kNone, kGelu, kTanhGelu, kHardSwish, kSwish };

// Some columns of some rows of a matrix. The pointers are to column 0 of the first of those rows.
struct ActivatedPart {
  const float* input;
  float* output;
  int64_t rows;
  int64_t row_stride;
  int64_t first_column;
  int64_t end_column;
};

template <InstructionSet>
void Activate(Activation activation, const ActivatedPart& part);

}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_ACTIVATION_H_
