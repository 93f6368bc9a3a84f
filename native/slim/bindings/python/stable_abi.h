// Holds the extension to Python's stable ABI, so that one binary serves every later Python too.
// binding.bzl puts this before all of the extension's sources.
#ifndef TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_
#define TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000  // This is Python 3.10.


// Python's and NumPy's headers come from x86_64, and state its sizes. These are the target's.
#include <pyconfig.h>
#undef SIZEOF_LONG
#undef SIZEOF_SIZE_T
#undef SIZEOF_VOID_P
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__

#include <Python.h>
#include <numpy/numpyconfig.h>
#undef NPY_SIZEOF_LONG
#undef NPY_SIZEOF_INTP
#undef NPY_SIZEOF_UINTP
#undef NPY_SIZEOF_PY_INTPTR_T
#define NPY_SIZEOF_LONG __SIZEOF_LONG__
#define NPY_SIZEOF_INTP __SIZEOF_SIZE_T__
#define NPY_SIZEOF_UINTP __SIZEOF_SIZE_T__
#define NPY_SIZEOF_PY_INTPTR_T __SIZEOF_POINTER__

// The tree fills new tuples with this macro, which reaches inside them.
#define PyTuple_SET_ITEM PyTuple_SetItem

namespace tflite_builder {

// Returns a new reference.
inline PyObject* NameOfType(PyObject* value) {
  return PyObject_GetAttrString(reinterpret_cast<PyObject*>(Py_TYPE(value)), "__name__");
}

}  // namespace tflite_builder

#endif  // TFLITE_BUILDER_BINDINGS_PYTHON_STABLE_ABI_H_
