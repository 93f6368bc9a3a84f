"""Uses all of tflite_runtime.interpreter, and prints what it saw: python_api.py DELEGATE.

Our wheel and the stock package must print the same.
"""

import ctypes
import gc
import inspect
import json
import sys
import threading
from pathlib import Path

import numpy as np
from tflite_runtime import interpreter as tflite

MODEL = "person_int8.tflite"
WITHOUT_XNNPACK = {
    "experimental_op_resolver_type": tflite.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
}
seen = {}


def observe(function):
    seen[function.__name__] = function()


def failure_of(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except (ValueError, RuntimeError) as error:
        return f"{type(error).__name__}: {error}"
    except Exception as error:
        return type(error).__name__
    return "no failure"


def ready(path=MODEL, **options):
    interpreter = tflite.Interpreter(path, **options)
    interpreter.allocate_tensors()
    return interpreter, interpreter.get_input_details()[0], interpreter.get_output_details()[0]


def picture(detail):
    return (np.arange(np.prod(detail["shape"])) % 101).astype(np.int8).reshape(detail["shape"])


def public(owner):
    return sorted(name for name in dir(owner) if not name.startswith("_"))


@observe
def names_and_signatures():
    classes = (tflite.Interpreter, tflite.InterpreterWithCustomOps, tflite.SignatureRunner)
    methods = {
        f"{each.__name__}.{name}": str(inspect.signature(getattr(each, name)))
        for each in classes
        for name in ["__init__", *public(each)]
    }
    return [public(tflite), methods, public(ready()[0]._interpreter)]


@observe
def details():
    interpreter = tflite.Interpreter(MODEL, **WITHOUT_XNNPACK)
    return [
        interpreter.get_input_details(),
        interpreter.get_output_details(),
        interpreter.get_tensor_details(),
        interpreter._get_ops_details(),
        interpreter.get_signature_list(),
        interpreter._get_full_signature_list(),
    ]


@observe
def a_view_shares_the_tensors_memory():
    interpreter, source, result = ready(**WITHOUT_XNNPACK)
    view = interpreter.tensor(source["index"])
    view()[...] = picture(source)
    arrived = np.array_equal(interpreter.get_tensor(source["index"]), picture(source))
    held = view()
    refused = failure_of(interpreter.invoke)
    shape = [held.flags.owndata, held.ctypes.data == view().ctypes.data]
    del held
    interpreter.invoke()
    return [arrived, refused, shape, interpreter.tensor(result["index"])().argmax()]


@observe
def a_view_outlives_its_interpreter():
    interpreter, source, _ = ready()
    interpreter.set_tensor(source["index"], picture(source))
    held = interpreter.tensor(source["index"])()
    del interpreter
    gc.collect()
    return np.array_equal(held, picture(source))


@observe
def a_model_in_memory_on_threads():
    def run(answers):
        interpreter = tflite.Interpreter(model_content=Path(MODEL).read_bytes(), num_threads=2)
        interpreter.allocate_tensors()
        (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
        interpreter.set_tensor(np.int64(source["index"]), picture(source))
        interpreter.invoke()
        answers.append(interpreter.get_tensor(result["index"]).argmax())

    answers = []
    threads = [threading.Thread(target=run, args=[answers]) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return answers


@observe
def resizing():
    interpreter, source, result = ready("person_float.tflite", **WITHOUT_XNNPACK)
    batch = [3, *source["shape"][1:]]
    strict = failure_of(interpreter.resize_tensor_input, source["index"], [1, 2, 3, 4], strict=True)
    interpreter.resize_tensor_input(source["index"], batch)
    interpreter.allocate_tensors()
    interpreter.reset_all_variables()
    return [strict, interpreter.get_tensor(result["index"]).shape]


@observe
def signatures():
    interpreter = tflite.Interpreter("chime.tflite")
    encode = interpreter.get_signature_runner("encode")
    outputs = encode(sound=np.linspace(-1, 1, 16, dtype=np.float32)[None])
    rounded = {name: value.round(3) + 0 for name, value in outputs.items()}
    unknown = failure_of(interpreter.get_signature_runner, "absent")
    return [encode.get_input_details(), encode.get_output_details(), rounded, unknown]


@observe
def every_tensor_is_kept():
    interpreter, source, _ = ready(experimental_preserve_all_tensors=True)
    interpreter.set_tensor(source["index"], picture(source))
    interpreter.invoke()
    first_result = interpreter._get_ops_details()[0]["outputs"][0]
    return interpreter.get_tensor(first_result).shape


@observe
def a_delegate():
    delegate = tflite.load_delegate(sys.argv[1], {"option": 1})
    ready(experimental_delegates=[delegate])
    applied = ctypes.c_int.in_dll(delegate._library, "times_applied").value
    return [applied, failure_of(tflite.load_delegate, "./absent.so")]


@observe
def registerers():
    def refuse(_):
        raise KeyError

    addresses = []
    with_ops = tflite.InterpreterWithCustomOps
    interpreter = with_ops(model_path=MODEL, custom_op_registerers=[addresses.append])
    return [
        [address > 0 for address in addresses],
        interpreter._native_handle() > 0,
        failure_of(with_ops, model_path=MODEL, custom_op_registerers=[refuse]),
        failure_of(with_ops, model_path=MODEL, custom_op_registerers=["Absent"])[:39],
    ]


@observe
def mistakes():
    interpreter, source, _ = ready()
    index = source["index"]
    return [
        failure_of(tflite.Interpreter, "absent.tflite"),
        failure_of(tflite.Interpreter, model_content=b"not a model, whatever else it is"),
        failure_of(tflite.Interpreter, model_content="text"),
        failure_of(tflite.Interpreter, MODEL, num_threads=0),
        failure_of(interpreter.set_tensor, index, picture(source).astype(np.float32)),
        failure_of(interpreter.set_tensor, index, picture(source)[0]),
        failure_of(interpreter.get_tensor, -1)[:35],
        failure_of(interpreter.get_tensor, 1.5),
        failure_of(interpreter.get_tensor, "0"),
        failure_of(interpreter.get_tensor, 0, subgraph_index=9),
        failure_of(type(interpreter._interpreter)),
    ]


def as_json(value):
    return value.__name__ if isinstance(value, type) else value.tolist()


print(json.dumps(seen, default=as_json))
