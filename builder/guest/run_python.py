"""The runner for Python runtimes: run_python PACKAGE MODEL CALLS RESULTS...

wire.py describes the arguments after the package, and the files that they name.
"""

import importlib
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .blame import EXIT_BUG, raised_by_us
from .wire import Array, Call, Results, Tensors, decode_calls, encode_results


def call_signature(interpreter: Any, call: Call) -> Tensors:
    runner = interpreter.get_signature_runner(call.signature)
    # The oldest wheels that `verify` may meet cannot describe a signature's inputs.
    details = runner.get_input_details() if hasattr(runner, "get_input_details") else {}
    inputs = {name: _as_input(value, details.get(name)) for name, value in call.inputs}
    outputs = runner(**inputs)
    return [(name, _as_output(outputs[name])) for name in call.outputs]


def call_first_subgraph(interpreter: Any, call: Call) -> Tensors:
    values = [value for _, value in call.inputs]
    inputs = list(zip(interpreter.get_input_details(), values, strict=True))
    for detail, value in inputs:
        if tuple(detail["shape"]) != value.shape:
            interpreter.resize_tensor_input(detail["index"], list(value.shape))
    interpreter.allocate_tensors()
    for detail, value in inputs:
        interpreter.set_tensor(detail["index"], _as_input(value, detail))
    interpreter.invoke()
    return [
        (name, _as_output(interpreter.get_tensor(detail["index"])))
        for name, detail in zip(call.outputs, interpreter.get_output_details(), strict=True)
    ]


def run_model(interpreter: Any, calls: list[Call]) -> Results:
    outputs = []
    for call in calls:
        make_call = call_signature if call.signature else call_first_subgraph
        outputs.append(make_call(interpreter, call))
    delegated = any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details())
    return Results(delegated, outputs)


def _as_input(value: Array, detail: dict[str, Any] | None) -> Array:
    if detail and _is_bfloat16(detail["dtype"]):
        return np.asarray(value.view(detail["dtype"]))
    # Strings come off the wire as objects, and go to the interpreter as an array of bytes.
    return value.astype(bytes) if value.dtype == object else value


def _as_output(value: Array) -> Array:
    return np.asarray(value).view(np.uint16) if _is_bfloat16(value.dtype) else value


def _is_bfloat16(dtype: Any) -> bool:
    return bool(np.dtype(dtype).name == "bfloat16")


def main(package: str, *paths: str) -> None:
    with suppress(ImportError):
        # The reference knows bfloat16 only once this has been imported.
        importlib.import_module("ml_dtypes")
    runtime = importlib.import_module(f"{package}.interpreter")
    for model, calls, results in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
        decoded_calls = decode_calls(Path(calls).read_bytes())
        try:
            interpreter = runtime.Interpreter(model_path=model)
            outcome = run_model(interpreter, decoded_calls)
        except (ValueError, RuntimeError) as error:
            Path(f"{results}.error").write_text(str(error), encoding="utf-8")
        else:
            Path(results).write_bytes(encode_results(outcome))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Exception as error:
        # The wheel under test is at fault if it lacks a module or a method.
        if isinstance(error, ImportError | AttributeError | MemoryError) or not raised_by_us(error):
            raise
        traceback.print_exc()
        sys.exit(EXIT_BUG)
