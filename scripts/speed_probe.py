"""Runs one model as a new program would: speed_probe.py PACKAGE MODEL THREADS RESOLVER.

As soon as it has the first result, it prints how many seconds have passed since NumPy was imported.
For each line that it then reads, it runs the model for a while, and prints the median time in
seconds and the process's peak resident size in KiB.
"""

import importlib
import sys
import time
from typing import Any

import numpy as np

SECONDS = 0.08


def example(port: dict[str, Any]) -> "np.typing.NDArray[Any]":
    """Integers that are not quantised are tokens, masks or positions, for which 1 is valid."""
    pattern: Any
    if np.dtype(port["dtype"]).kind == "f":
        pattern = np.linspace(-1, 1, 251)
    else:
        pattern = np.arange(-100, 101) if port["quantization"][0] else np.ones(1)
    return np.resize(pattern.astype(port["dtype"]), port["shape"])


def peak_kib() -> str:
    with open("/proc/self/status") as status:  # noqa: PTH123 (pathlib would add to the start-up)
        return next(line.split()[1] for line in status if line.startswith("VmHWM"))


def main(package: str, model: str, threads: str, resolver: str) -> None:
    numpy_was_imported = time.perf_counter()
    runtime = importlib.import_module(f"{package}.interpreter")
    interpreter = runtime.Interpreter(
        model_path=model,
        num_threads=int(threads),
        experimental_op_resolver_type=runtime.OpResolverType[resolver],
    )
    interpreter.allocate_tensors()
    ports = interpreter.get_input_details()

    def run() -> float:
        for port in ports:
            interpreter.set_tensor(port["index"], example(port))
        started = time.perf_counter()
        interpreter.invoke()
        return time.perf_counter() - started

    run()
    interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    print(time.perf_counter() - numpy_was_imported, flush=True)

    for _ in sys.stdin:
        end = time.perf_counter() + SECONDS
        times = [run()]
        while time.perf_counter() < end:
            times.append(run())
        print(sorted(times)[len(times) // 2], peak_kib(), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
