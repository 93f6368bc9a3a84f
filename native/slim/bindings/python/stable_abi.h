// Holds the extension to Python's stable ABI, so that one binary serves every later Python too.
// binding.bzl puts this before all of the extension's sources.
#ifndef TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_
#define TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000  // This is Python 3.10.

#include <Python.h>

// The tree fills new tuples with this macro, which reaches inside them.
#define PyTuple_SET_ITEM PyTuple_SetItem

namespace tflite_builder {

// Returns a new reference.
inline PyObject* NameOfType(PyObject* value) {
  return PyObject_GetAttrString(reinterpret_cast<PyObject*>(Py_TYPE(value)), "__name__");
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_
