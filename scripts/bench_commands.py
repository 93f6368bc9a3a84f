"""Times the commands that should feel instant, and a new recipe on a warm cache.

bench_commands.py MODELS    (a folder that make_benchmark_models.py has filled)
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np

from benchmarking import COMMAND
from builder.support.folders import PACKAGE
from model_writer import Graph, Tensor, write_model

RUNS = 5


def measure(*arguments: str | Path, expect: int = 0) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    started = time.monotonic()
    command = [*COMMAND, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != expect:
        sys.exit(f"exit code {process.returncode} from {' '.join(command)}")
    return time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6


def report(title: str, *arguments: str | Path, expect: int = 0, runs: int = RUNS) -> None:
    seconds, megabytes = zip(
        *(measure(*arguments, expect=expect) for _ in range(runs)), strict=True
    )
    print(f"| {title} | {statistics.median(seconds):.2f} s | {max(megabytes):.0f} MB |", flush=True)


def write_large_model(path: Path) -> None:
    """1 GB, in 240 layers."""
    graph = Graph()
    value = graph.input(Tensor("x", (1, 1024)))
    for layer in range(240):
        weights = graph.constant(np.full((1024, 1024), layer, np.float32))
        value = graph.op("FULLY_CONNECTED", [value, weights, -1], Tensor(f"y{layer}", (1, 1024)))
    path.write_bytes(write_model([graph]))


def main(models: Path) -> None:
    compileall.compile_dir(PACKAGE, quiet=1)  # as pip does, except for an editable install
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        # In a process of its own: a child's peak memory starts from its parent's.
        if (writer := os.fork()) == 0:
            write_large_model(Path("large.tflite"))
            os._exit(0)
        os.waitpid(writer, 0)

        def recipe(model: Path, extra_ops: str = "") -> Path:
            path = Path(f"p{uuid.uuid4().hex[:8]}.yaml")
            path.write_text(
                f"name: {path.stem}\nmodels: '{model}'\nartifacts: wheel\n"
                f"runtime: {{extra_ops: [{extra_ops}]}}\n"
            )
            return path

        mobilenet = models / "mobilenet_v2_035_96_float.tflite"
        print("| Command | Time | Memory |\n|---|--:|--:|")
        report("`plan`, 1 GB model", "plan", recipe(Path("large.tflite")))
        report("`inspect`, 1 GB model", "inspect", "large.tflite")
        report(
            "`build --memory 256m`, refused", "build", recipe(mobilenet), "--memory=256m", expect=4
        )

        # Two halves of one set of ops: the second needs new links, and no new kernels.
        spare = ["RELU", "RELU6", "TANH", "LOGISTIC", "ELU", "GELU", "PRELU", "HARD_SWISH"]
        chosen = [op for op in spare if uuid.uuid4().int % 2]
        measure("build", recipe(mobilenet, ", ".join(spare)))
        fresh = recipe(mobilenet, ", ".join(chosen))
        report("`build`, a new recipe with cached kernels, four Pythons", "build", fresh, runs=1)
        report("`build`, unchanged", "build", fresh)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
