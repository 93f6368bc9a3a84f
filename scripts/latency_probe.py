"""Prints the median time of a model's runs, in ms: latency_probe.py PACKAGE MODEL THREADS."""

import importlib
import statistics
import sys
import time

import numpy as np

SECONDS = 0.5


def main(package: str, model: str, threads: str) -> None:
    runtime = importlib.import_module(f"{package}.interpreter")
    interpreter = runtime.Interpreter(model_path=model, num_threads=int(threads))
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    inputs = {
        port["index"]: random.uniform(0, 4, port["shape"]).astype(port["dtype"])
        for port in interpreter.get_input_details()
    }
    times, end = [], time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        for index, value in inputs.items():
            interpreter.set_tensor(index, value)
        started = time.perf_counter()
        interpreter.invoke()
        times.append(time.perf_counter() - started)
    print(1000 * statistics.median(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
