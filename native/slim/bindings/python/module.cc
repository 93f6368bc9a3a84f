// The module _pywrap_tensorflow_interpreter_wrapper, with which interpreter.py makes interpreters.
#include <Python.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bindings/python/interpreter_type.h"
#include "platforms/processor_check.h"
#include "tensorflow/lite/python/interpreter_wrapper/python_utils.h"

namespace tflite_builder::python {
namespace {

using Owned = std::unique_ptr<PyObject, tflite::python_utils::PyDecrefDeleter>;

constexpr char kClassName[] = "InterpreterWrapper";

// These are the arguments of both functions of the module.
struct Request {
  PyObject* model;
  int resolver;
  std::vector<std::string> registerer_names;
  std::vector<std::function<void(uintptr_t)>> registerers;
  int preserves_all_tensors;
  int disables_clustering;
};

// The tree cannot be told that a registerer has raised an exception, so it waits here.
class DelayedException {
 public:
  ~DelayedException() { Raise(); }

  void Call(PyObject* registerer, uintptr_t resolver) {
    if (type_) return;
    const unsigned long long address = resolver;
    const Owned result(PyObject_CallFunction(registerer, "K", address));
    if (!result) PyErr_Fetch(&type_, &value_, &traceback_);
  }

  // Returns whether there was one.
  bool Raise() {
    if (!type_) return false;
    PyErr_Restore(std::exchange(type_, nullptr), value_, traceback_);
    return true;
  }

 private:
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

bool ReadRequest(PyObject* arguments, DelayedException& exception, Request& request) {
  PyObject *names, *functions;
  if (!PyArg_ParseTuple(arguments, "OiO!O!pp", &request.model, &request.resolver, &PyList_Type,
                        &names, &PyList_Type, &functions, &request.preserves_all_tensors,
                        &request.disables_clustering)) {
    return false;
  }
  for (Py_ssize_t index = 0; index < PyList_Size(names); ++index) {
    const char* name = PyUnicode_AsUTF8AndSize(PyList_GetItem(names, index), nullptr);
    if (!name) return false;
    request.registerer_names.emplace_back(name);
  }
  for (Py_ssize_t index = 0; index < PyList_Size(functions); ++index) {
    PyObject* function = PyList_GetItem(functions, index);
    request.registerers.emplace_back(
        [function, &exception](uintptr_t resolver) { exception.Call(function, resolver); });
  }
  return true;
}

// Each of these returns null after it has either set an exception or written to `error`.
using Loader = InterpreterWrapper*(const Request& request, std::string& error);

InterpreterWrapper* LoadFile(const Request& request, std::string& error) {
  PyObject* path = nullptr;
  if (!PyUnicode_FSConverter(request.model, &path)) return nullptr;
  const Owned owner_of_path(path);
  return InterpreterWrapper::CreateWrapperCPPFromFile(
      PyBytes_AsString(path), request.resolver, request.registerer_names, request.registerers,
      &error, request.preserves_all_tensors, request.disables_clustering);
}

// The model is not copied. interpreter.py keeps the bytes for as long as the interpreter lives.
InterpreterWrapper* LoadBytes(const Request& request, std::string& error) {
  if (!PyBytes_Check(request.model)) {
    PyErr_SetString(PyExc_TypeError, "model_content must be bytes.");
    return nullptr;
  }
  return InterpreterWrapper::CreateWrapperCPPFromBuffer(
      request.model, request.resolver, request.registerer_names, request.registerers, &error,
      request.preserves_all_tensors, request.disables_clustering);
}

PyObject* Create(Loader* load, PyObject* module, PyObject* arguments) try {
  DelayedException exception;
  Request request;
  if (!ReadRequest(arguments, exception, request)) return nullptr;

  std::string error;
  std::unique_ptr<InterpreterWrapper> wrapper(load(request, error));
  if (exception.Raise() || PyErr_Occurred()) return nullptr;
  if (!wrapper) return PyErr_Format(PyExc_ValueError, "%s", error.c_str());

  const Owned type(PyObject_GetAttrString(module, kClassName));
  return type ? NewInterpreter(type.get(), std::move(wrapper)) : nullptr;
} catch (...) {
  return RaiseCaughtException();
}

template <Loader* kLoad>
PyObject* CreateWith(PyObject* module, PyObject* arguments) {
  return Create(kLoad, module, arguments);
}

PyMethodDef functions[] = {
    {"CreateWrapperFromFile", CreateWith<LoadFile>, METH_VARARGS},
    {"CreateWrapperFromBuffer", CreateWith<LoadBytes>, METH_VARARGS},
    {},
};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_pywrap_tensorflow_interpreter_wrapper",
                          "The native half of the module interpreter.", -1, functions};

}  // namespace

PyMODINIT_FUNC PyInit__pywrap_tensorflow_interpreter_wrapper() {
#if defined(TARGET_NEEDS)
  if (const char* problem = ProcessorProblem()) return PyErr_Format(PyExc_ImportError, "%s", problem);
#endif
  Owned module(PyModule_Create(&definition));
  const Owned type(module ? NewInterpreterType() : nullptr);
  if (!type || PyModule_AddObjectRef(module.get(), kClassName, type.get()) < 0) return nullptr;
  return module.release();
}

}  // namespace tflite_builder::python
