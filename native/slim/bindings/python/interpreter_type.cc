#include "bindings/python/interpreter_type.h"

#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>

namespace tflite_builder::python {
namespace {

struct InterpreterObject {
  PyObject ob_base;
  InterpreterWrapper* wrapper;
};

// This is one call of a method, as Python made it.
struct Call {
  InterpreterWrapper& wrapper;
  PyObject* arguments;
  PyObject* keywords;

  // Reads arguments that have no names, by a format of PyArg_ParseTuple with one letter for each.
  template <typename... Values>
  bool Read(const char* format, Values*... values) const {
    const char* const kNoNames[] = {(static_cast<void>(values), "")..., nullptr};
    return Read(kNoNames, format, values...);
  }

  template <typename... Values>
  bool Read(const char* const* names, const char* format, Values*... values) const {
    return PyArg_ParseTupleAndKeywords(arguments, keywords, format, const_cast<char**>(names),
                                       values...);
  }
};

PyObject* AsText(const std::string& text) {
  return PyUnicode_FromStringAndSize(text.data(), text.size());
}

template <auto kMethod>
PyObject* WithNothing(const Call& call) {
  return call.Read("") ? (call.wrapper.*kMethod)() : nullptr;
}

template <auto kMethod>
PyObject* WithNumber(const Call& call) {
  int number;
  return call.Read("i", &number) ? (call.wrapper.*kMethod)(number) : nullptr;
}

template <auto kMethod>
PyObject* WithTensor(const Call& call) {
  int tensor, subgraph;
  return call.Read("ii", &tensor, &subgraph) ? (call.wrapper.*kMethod)(tensor, subgraph) : nullptr;
}

PyObject* AllocateTensors(const Call& call) {
  const char* const kNames[] = {"subgraph_index", nullptr};
  int subgraph = -1;  // This stands for the whole interpreter.
  return call.Read(kNames, "|i", &subgraph) ? call.wrapper.AllocateTensors(subgraph) : nullptr;
}

PyObject* Invoke(const Call& call) {
  const char* const kNames[] = {"subgraph_index", nullptr};
  int subgraph = 0;
  return call.Read(kNames, "|i", &subgraph) ? call.wrapper.Invoke(subgraph) : nullptr;
}

PyObject* ResizeInputTensor(const Call& call) {
  const char* const kNames[] = {"i", "value", "strict", "subgraph_index", nullptr};
  int tensor, is_strict, subgraph = 0;
  PyObject* shape;
  if (!call.Read(kNames, "iOp|i", &tensor, &shape, &is_strict, &subgraph)) return nullptr;
  return call.wrapper.ResizeInputTensor(tensor, shape, is_strict, subgraph);
}

PyObject* SetTensor(const Call& call) {
  const char* const kNames[] = {"i", "value", "subgraph_index", nullptr};
  int tensor, subgraph = 0;
  PyObject* value;
  if (!call.Read(kNames, "iO|i", &tensor, &value, &subgraph)) return nullptr;
  return call.wrapper.SetTensor(tensor, value, subgraph);
}

PyObject* GetTensor(const Call& call) {
  const char* const kNames[] = {"tensor_index", "subgraph_index", nullptr};
  int tensor, subgraph = 0;
  if (!call.Read(kNames, "i|i", &tensor, &subgraph)) return nullptr;
  return call.wrapper.GetTensor(tensor, subgraph);
}

// The array uses the tensor's own memory, and keeps `owner` alive for as long as it does.
PyObject* ViewOfTensor(const Call& call) {
  const char* const kNames[] = {"base_object", "tensor_index", "subgraph_index", nullptr};
  PyObject* owner;
  int tensor, subgraph = 0;
  if (!call.Read(kNames, "Oi|i", &owner, &tensor, &subgraph)) return nullptr;
  return call.wrapper.tensor(owner, tensor, subgraph);
}

PyObject* NumTensors(const Call& call) {
  int subgraph;
  return call.Read("i", &subgraph) ? PyLong_FromLong(call.wrapper.NumTensors(subgraph)) : nullptr;
}

PyObject* TensorName(const Call& call) {
  int tensor, subgraph;
  if (!call.Read("ii", &tensor, &subgraph)) return nullptr;
  return AsText(call.wrapper.TensorName(tensor, subgraph));
}

PyObject* NumNodes(const Call& call) {
  return call.Read("") ? PyLong_FromLong(call.wrapper.NumNodes()) : nullptr;
}

PyObject* NodeName(const Call& call) {
  int node;
  return call.Read("i", &node) ? AsText(call.wrapper.NodeName(node)) : nullptr;
}

PyObject* GetSubgraphIndexFromSignature(const Call& call) {
  const char* key;
  return call.Read("s", &key) ? call.wrapper.GetSubgraphIndexFromSignature(key) : nullptr;
}

// ctypes has loaded the delegate, and knows it only by its address.
PyObject* ModifyGraphWithDelegate(const Call& call) {
  PyObject* address;
  if (!call.Read("O", &address)) return nullptr;
  void* delegate = PyLong_AsVoidPtr(address);
  if (PyErr_Occurred()) return nullptr;
  return call.wrapper.ModifyGraphWithDelegate(static_cast<TfLiteDelegate*>(delegate));
}

PyObject* AddressOfInterpreter(const Call& call) {
  return call.Read("") ? PyLong_FromVoidPtr(call.wrapper.interpreter()) : nullptr;
}

using Body = PyObject*(const Call&);

// All methods pass through here, so that the library has one handler and not thirty.
[[gnu::noinline]] PyObject* Run(Body* body, PyObject* self, PyObject* arguments,
                                PyObject* keywords) {
  try {
    return body({*reinterpret_cast<InterpreterObject*>(self)->wrapper, arguments, keywords});
  } catch (...) {
    return RaiseCaughtException();
  }
}

template <Body* kBody>
PyMethodDef Method(const char* name) {
  const PyCFunctionWithKeywords function = [](PyObject* self, PyObject* arguments,
                                              PyObject* keywords) {
    return Run(kBody, self, arguments, keywords);
  };
  return {name, reinterpret_cast<PyCFunction>(function), METH_VARARGS | METH_KEYWORDS};
}

void Deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<InterpreterObject*>(self)->wrapper;
  PyObject_Free(self);
  Py_DecRef(reinterpret_cast<PyObject*>(type));  // Each instance holds a reference to its class.
}

}  // namespace

PyObject* NewInterpreterType() {
  using Wrapper = InterpreterWrapper;
  static PyMethodDef methods[] = {
      Method<AllocateTensors>("AllocateTensors"),
      Method<Invoke>("Invoke"),
      Method<WithNothing<&Wrapper::InputIndices>>("InputIndices"),
      Method<WithNothing<&Wrapper::OutputIndices>>("OutputIndices"),
      Method<ResizeInputTensor>("ResizeInputTensor"),
      Method<NumTensors>("NumTensors"),
      Method<TensorName>("TensorName"),
      Method<WithTensor<&Wrapper::TensorType>>("TensorType"),
      Method<WithTensor<&Wrapper::TensorSize>>("TensorSize"),
      Method<WithTensor<&Wrapper::TensorSizeSignature>>("TensorSizeSignature"),
      Method<WithTensor<&Wrapper::TensorSparsityParameters>>("TensorSparsityParameters"),
      Method<WithTensor<&Wrapper::TensorQuantization>>("TensorQuantization"),
      Method<WithTensor<&Wrapper::TensorQuantizationParameters>>("TensorQuantizationParameters"),
      Method<SetTensor>("SetTensor"),
      Method<GetTensor>("GetTensor"),
      Method<ViewOfTensor>("tensor"),
      Method<GetSubgraphIndexFromSignature>("GetSubgraphIndexFromSignature"),
      Method<WithNothing<&Wrapper::GetSignatureDefs>>("GetSignatureDefs"),
      Method<WithNothing<&Wrapper::ResetVariableTensors>>("ResetVariableTensors"),
      Method<NumNodes>("NumNodes"),
      Method<NodeName>("NodeName"),
      Method<WithNumber<&Wrapper::NodeInputs>>("NodeInputs"),
      Method<WithNumber<&Wrapper::NodeOutputs>>("NodeOutputs"),
      Method<ModifyGraphWithDelegate>("ModifyGraphWithDelegate"),
      Method<WithNumber<&Wrapper::SetNumThreads>>("SetNumThreads"),
      Method<AddressOfInterpreter>("interpreter"),
      {},
  };
  PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void*>(Deallocate)},
      {Py_tp_methods, methods},
      {},
  };
  PyType_Spec specification = {"_pywrap_tensorflow_interpreter_wrapper.InterpreterWrapper",
                               sizeof(InterpreterObject), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  return PyType_FromSpec(&specification);
}

PyObject* NewInterpreter(PyObject* type, std::unique_ptr<InterpreterWrapper> wrapper) {
  PyObject* self = PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0);
  if (self) reinterpret_cast<InterpreterObject*>(self)->wrapper = wrapper.release();
  return self;
}

PyObject* RaiseCaughtException() {
  // A kernel that throws skips the line at which Invoke would take Python's lock again.
  PyGILState_Ensure();
  try {
    throw;
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::out_of_range& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const std::logic_error& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  } catch (...) {
    PyErr_SetString(PyExc_RuntimeError, "An op threw an exception of an unknown type.");
  }
  return nullptr;
}

}  // namespace tflite_builder::python
