// Carries the tensor types that NumPy lacks to and from Python, as today's LiteRT does.
//
//   int4, int2   int8, a value to a byte
//   uint4        uint8, a value to a byte
//   float8       int8, holding the bits
//   bfloat16     ml_dtypes.bfloat16, or uint16 holding the bits if that package is not installed
//
// The tree's numpy.h must be the first to include NumPy, so arrays are plain objects here.
#ifndef TFLITE_BUILDER_BINDINGS_PYTHON_TENSOR_VALUES_H_
#define TFLITE_BUILDER_BINDINGS_PYTHON_TENSOR_VALUES_H_

#include <Python.h>

#include "runtime/newer_schema.h"
#include "tensorflow/lite/core/c/common.h"

namespace tflite_builder {

// Returns the number of the NumPy type that stands in for one of the types above.
int StandInType(TfLiteType type);

// Tells whether `type` is one of those above, and this array can be written to a tensor of it.
bool IsStandInFor(PyObject* array, TfLiteType type);

// These are for int2, int4 and uint4. They return null after setting an exception.
PyObject* PackIntoTensor(PyObject* contiguous_array, TfLiteTensor& tensor);
PyObject* UnpackTensor(const TfLiteTensor& tensor);

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_BINDINGS_PYTHON_TENSOR_VALUES_H_
