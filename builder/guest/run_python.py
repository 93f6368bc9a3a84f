"""The runner for Python runtimes: run_python PACKAGE MODEL CALLS RESULTS...

wire.py describes the arguments after the package, and the files that they name.
"""

import importlib
import sys
import traceback
from pathlib import Path
from typing import Any

from .blame import EXIT_BUG, raised_by_us
from .wire import Array, Call, Results, Tensors, decode_calls, encode_results


def call_signature(interpreter: Any, call: Call) -> Tensors:
    inputs = {name: _as_input(value) for name, value in call.inputs}
    outputs = interpreter.get_signature_runner(call.signature)(**inputs)
    return [(name, outputs[name]) for name in call.outputs]


def call_first_subgraph(interpreter: Any, call: Call) -> Tensors:
    values = [_as_input(value) for _, value in call.inputs]
    inputs = list(zip(interpreter.get_input_details(), values, strict=True))
    for detail, value in inputs:
        if tuple(detail["shape"]) != value.shape:
            interpreter.resize_tensor_input(detail["index"], list(value.shape))
    interpreter.allocate_tensors()
    for detail, value in inputs:
        interpreter.set_tensor(detail["index"], value)
    interpreter.invoke()
    return [
        (name, interpreter.get_tensor(detail["index"]))
        for name, detail in zip(call.outputs, interpreter.get_output_details(), strict=True)
    ]


def run_model(interpreter: Any, calls: list[Call]) -> Results:
    outputs = []
    for call in calls:
        make_call = call_signature if call.signature else call_first_subgraph
        outputs.append(make_call(interpreter, call))
    delegated = any(op["op_name"] == "DELEGATE" for op in interpreter._get_ops_details())
    return Results(delegated, outputs)


def _as_input(value: Array) -> Array:
    """Strings come off the wire as objects, and go to the interpreter as an array of bytes."""
    return value.astype(bytes) if value.dtype == object else value


def main(package: str, *paths: str) -> None:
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
