"""Times a model on Google's own runtime, if this Python has it.

    time_stock MODEL CALLS THREADS SECONDS

It prints `stock NAME VERSION`, and then `stock-run NANOSECONDS` for each run, as runners/bench.c
does for ours. It prints nothing if no such runtime is installed.
"""

import importlib
import importlib.util
import sys
import time
from pathlib import Path
from typing import Any

from .run_python import call_first_subgraph, call_signature
from .wire import decode_calls

_PACKAGES = ("ai_edge_litert", "tflite_runtime")
_OUR_OP_LIST = "tflite-builder-ops.json"
_WARM_UPS = 3
_LEAST_RUNS = 10
_MOST_RUNS = 10_000


class _Stopwatch:
    """Stands before the native interpreter, so that copying inputs and outputs is not timed."""

    def __init__(self, native: Any) -> None:
        self._native = native
        self.nanoseconds: list[int] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def Invoke(self, *arguments: int) -> None:  # noqa: N802 (the runtime calls it by this name)
        started = time.perf_counter_ns()
        self._native.Invoke(*arguments)
        self.nanoseconds.append(time.perf_counter_ns() - started)


def find_stock_package() -> str | None:
    """Our wheels have the same names, and differ by the list of ops that they carry."""
    for package in _PACKAGES:
        found = importlib.util.find_spec(package)
        if found and found.origin and not Path(found.origin).with_name(_OUR_OP_LIST).exists():
            return package
    return None


def main(model: str, calls_file: str, threads: str, seconds: str) -> None:
    package = find_stock_package()
    if not package:
        return
    print("stock", package.replace("_", "-"), importlib.import_module(package).__version__)
    runtime = importlib.import_module(f"{package}.interpreter")
    interpreter = runtime.Interpreter(model_path=model, num_threads=int(threads))
    # The stock runtime applies XNNPACK only here, and not when a signature is called.
    interpreter.allocate_tensors()
    stopwatch = interpreter._interpreter = _Stopwatch(interpreter._interpreter)

    call = decode_calls(Path(calls_file).read_bytes())[0]
    make_call = call_signature if call.signature else call_first_subgraph
    end = time.monotonic() + float(seconds)
    for run in range(-_WARM_UPS, _MOST_RUNS):
        if run >= _LEAST_RUNS and time.monotonic() > end:
            break
        make_call(interpreter, call)
    for nanoseconds in stopwatch.nanoseconds[_WARM_UPS:]:
        print("stock-run", nanoseconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
