// Reads a matrix of weights that stores, for each row, only the runs that are not all zero.
#ifndef TFLITE_BUILDER_KERNELS_WEIGHTS_SPARSE_ROWS_H_
#define TFLITE_BUILDER_KERNELS_WEIGHTS_SPARSE_ROWS_H_

#include <cstdint>

#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {

// Checks that a sparse int8 matrix has that layout, and that its indices stay inside it.
TfLiteStatus CheckSparseRows(Node node, const TfLiteTensor& matrix);

// Reads a whole row, with its zeros.
void ReadSparseRow(const TfLiteTensor& matrix, int row, int16_t* values);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_WEIGHTS_SPARSE_ROWS_H_
