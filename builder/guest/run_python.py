"""The runner for Python runtimes: run_python PACKAGE MODEL CALLS RESULTS... (see wire.py)."""

import importlib
import sys
from pathlib import Path
from typing import Any

from .wire import Array, Call, Results, Tensors, decode_calls, encode_results


def make_call(interpreter: Any, call: Call) -> Tensors:
    inputs = [(name, _as_input(value)) for name, value in call.inputs]
    if call.signature:
        outputs = interpreter.get_signature_runner(call.signature)(**dict(inputs))
        return [(name, outputs[name]) for name in call.outputs]

    details = interpreter.get_input_details()
    for detail, (_, value) in zip(details, inputs, strict=True):
        if tuple(detail["shape"]) != value.shape:
            interpreter.resize_tensor_input(detail["index"], list(value.shape))
    interpreter.allocate_tensors()
    for detail, (_, value) in zip(details, inputs, strict=True):
        interpreter.set_tensor(detail["index"], value)
    interpreter.invoke()
    return [
        (name, interpreter.get_tensor(detail["index"]))
        for name, detail in zip(call.outputs, interpreter.get_output_details(), strict=True)
    ]


def _as_input(value: Array) -> Array:
    return value.astype(bytes) if value.dtype == object else value


def main(package: str, *paths: str) -> None:
    runtime = importlib.import_module(f"{package}.interpreter")
    for model, calls, results in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
        try:
            interpreter = runtime.Interpreter(model_path=model)
            outputs = [make_call(interpreter, c) for c in decode_calls(Path(calls).read_bytes())]
            delegated = any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details())
        except (ValueError, RuntimeError) as error:
            Path(f"{results}.error").write_text(str(error), encoding="utf-8")
        else:
            Path(results).write_bytes(encode_results(Results(delegated, outputs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
