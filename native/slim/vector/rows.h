// Functions of whole rows of floats.
#ifndef TFLITE_BUILDER_VECTOR_ROWS_H_
#define TFLITE_BUILDER_VECTOR_ROWS_H_

#include <cstdint>

#include "vector/instruction_sets.h"
#include "vector/workers.h"

namespace tflite_builder::vector {

// This is layer normalisation if it centres each row, and else RMS normalisation.
struct Normalization {
  const float* input = nullptr;
  float* output = nullptr;
  int64_t width = 0;
  bool centres = false;
  float epsilon = 0;
  const float* gains = nullptr;    // This has one for each column, if it is set.
  const float* offsets = nullptr;  // So has this.
};

template <InstructionSet>
void Normalize(const Normalization& normalization, Range rows);

// Gives the softmax of `scale * input + mask`. The mask may be null, and the output the input.
template <InstructionSet>
void Softmax(const float* input, int64_t width, float scale, const float* mask, float* output);

}  // namespace tflite_builder::vector

#endif  // TFLITE_BUILDER_VECTOR_ROWS_H_
