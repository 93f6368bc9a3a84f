// The operations on two values that StableHLO's element-wise ops and most bodies perform.
#ifndef TFLITE_BUILDER_KERNELS_STABLEHLO_OPERATIONS_H_
#define TFLITE_BUILDER_KERNELS_STABLEHLO_OPERATIONS_H_

#include "kernels/stablehlo/box.h"
#include "runtime/kernel.h"

namespace tflite_builder::kernels {

// The first six have the order of the schema's ReduceWindowFunction. kAll and kAny give 0 or 1.
enum class Operation { kAdd, kMultiply, kMinimum, kMaximum, kAll, kAny, kBitwiseAnd, kShiftLeft };

// Finds the function that replaces each target value by `operation(target, source)`.
// Integers wrap around, and a NaN wins both a minimum and a maximum.
TfLiteStatus FindRowFunction(Node node, Operation operation, TfLiteType type, RowFunction& found);

// A scale on a tensor of floats or bools is a leftover of conversion, and means nothing.
bool IsQuantized(const TfLiteTensor& tensor);

bool QuantizedAlike(const TfLiteTensor& one, const TfLiteTensor& other);

}  // namespace tflite_builder::kernels

#endif  // TFLITE_BUILDER_KERNELS_STABLEHLO_OPERATIONS_H_
