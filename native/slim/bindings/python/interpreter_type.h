// The Python class InterpreterWrapper, whose methods interpreter.py calls.
#ifndef TFLITE_BUILDER_BINDINGS_PYTHON_INTERPRETER_TYPE_H_
#define TFLITE_BUILDER_BINDINGS_PYTHON_INTERPRETER_TYPE_H_

#include <Python.h>

#include <memory>

#include "tensorflow/lite/python/interpreter_wrapper/interpreter_wrapper.h"

namespace tflite_builder::python {

using tflite::interpreter_wrapper::InterpreterWrapper;

// Each of these returns a new reference, or null after setting an exception.
PyObject* NewInterpreterType();
PyObject* NewInterpreter(PyObject* type, std::unique_ptr<InterpreterWrapper> wrapper);

// Turns the C++ exception that is being handled into Python's, and returns null.
PyObject* RaiseCaughtException();

}  // namespace tflite_builder::python

#endif  // TFLITE_BUILDER_BINDINGS_PYTHON_INTERPRETER_TYPE_H_
