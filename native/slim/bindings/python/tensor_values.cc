#include "bindings/python/tensor_values.h"

#include <cstdint>
#include <vector>

#include "kernels/support/packed.h"
#include "tensorflow/lite/python/interpreter_wrapper/numpy.h"

namespace tflite_builder {
namespace {

int FindBFloat16Type() {
  int number = NPY_UINT16;
  PyObject* module = PyImport_ImportModule("ml_dtypes");
  PyObject* type = module ? PyObject_GetAttrString(module, "bfloat16") : nullptr;
  PyArray_Descr* description = nullptr;
  if (type && PyArray_DescrConverter(type, &description)) number = description->type_num;
  PyErr_Clear();
  Py_DecRef(reinterpret_cast<PyObject*>(description));
  Py_DecRef(type);
  Py_DecRef(module);
  return number;
}

int BFloat16Type() {
  // An import can let another thread run, which a static's own lock would turn into a deadlock.
  static int number = NPY_NOTYPE;
  if (number == NPY_NOTYPE) number = FindBFloat16Type();
  return number;
}

PyArrayObject* AsArray(PyObject* array) { return reinterpret_cast<PyArrayObject*>(array); }

npy_intp RoomForValues(const TfLiteTensor& tensor) {
  return tensor.bytes * ValuesPerByte(tensor.type);
}

PyObject* RefuseShape() {
  PyErr_SetString(PyExc_ValueError, "The tensor's data is too short for its shape.");
  return nullptr;
}

}  // namespace

int StandInType(TfLiteType type) {
  if (type == kTfLiteBFloat16) return BFloat16Type();
  return type == kTfLiteUInt4 ? NPY_UINT8 : NPY_INT8;
}

bool IsStandInFor(PyObject* array, TfLiteType type) {
  if (type != kTfLiteInt4 && !IsNewerType(type)) return false;
  const int given = PyArray_TYPE(AsArray(array));
  const bool is_float8 = type == kTfLiteFloat8E4M3FN || type == kTfLiteFloat8E5M2;
  return given == StandInType(type) || (is_float8 && given == NPY_UINT8);
}

PyObject* PackIntoTensor(PyObject* contiguous_array, TfLiteTensor& tensor) {
  const auto* values = static_cast<const int8_t*>(PyArray_DATA(AsArray(contiguous_array)));
  const npy_intp count = PyArray_SIZE(AsArray(contiguous_array));
  if (count > RoomForValues(tensor)) return RefuseShape();

  // A uint8 above 127 reads as negative here, so it is refused like any other above 15.
  const int levels = 1 << (8 / ValuesPerByte(tensor.type));
  const int lowest = tensor.type == kTfLiteUInt4 ? 0 : -levels / 2;
  const int highest = lowest + levels - 1;
  for (npy_intp i = 0; i < count; ++i) {
    if (values[i] < lowest || values[i] > highest) {
      return PyErr_Format(PyExc_ValueError, "Cannot set tensor: %s holds values from %d to %d.",
                          TfLiteTypeGetName(tensor.type), lowest, highest);
    }
  }
  kernels::Pack(tensor.type, values, count, tensor.data.raw);
  Py_RETURN_NONE;
}

PyObject* UnpackTensor(const TfLiteTensor& tensor) {
  std::vector<npy_intp> shape(tensor.dims->data, tensor.dims->data + tensor.dims->size);
  // As with any other type, a sparse tensor gives just the values that it stores.
  if (tensor.sparsity) shape = {RoomForValues(tensor)};
  PyObject* array = PyArray_SimpleNew(shape.size(), shape.data(), StandInType(tensor.type));
  if (!array) return nullptr;
  const npy_intp count = PyArray_SIZE(AsArray(array));
  if (count > RoomForValues(tensor)) {
    Py_DecRef(array);
    return RefuseShape();
  }
  auto* values = static_cast<int8_t*>(PyArray_DATA(AsArray(array)));
  for (int64_t index = 0; index < count; ++index) {
    values[index] = kernels::UnpackOne(tensor.type, tensor.data.raw, index);
  }
  return PyArray_Return(AsArray(array));
}

}  // namespace tflite_builder
