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


def write_models_with_test_data(folder: Path, file_count: int) -> None:
    """A recipe of 100 models, which share this many files of 12 MB."""
    folder.mkdir()
    values = np.random.default_rng(0).random((1, 1_500_000), np.float32)
    for number in range(file_count):
        np.savez(folder / f"{number}.npz", x=values, y=-values)
    graph = Graph()
    graph.op("NEG", [graph.input(Tensor("x", values.shape))], Tensor("y", values.shape))
    recipe = "name: many\nartifacts: wheel\nmodels:\n"
    for number in range(100):
        (folder / f"{number}.tflite").write_bytes(write_model([graph]))
        recipe += f"  - {{path: {number}.tflite, test_data: {number % file_count}.npz}}\n"
    (folder / "recipe.yaml").write_text(recipe)


def main(models: Path) -> None:
    compileall.compile_dir(PACKAGE, quiet=1)  # as pip does, except for an editable install
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        # In a process of its own: a child's peak memory starts from its parent's.
        if (writer := os.fork()) == 0:
            write_large_model(Path("large.tflite"))
            write_models_with_test_data(Path("shared"), file_count=1)
            write_models_with_test_data(Path("separate"), file_count=100)
            os._exit(0)
        os.waitpid(writer, 0)

        def recipe(model: Path, extra_ops: str = "") -> Path:
            path = Path(f"p{uuid.uuid4().hex[:8]}.yaml")
            path.write_text(
                f"name: {path.stem}\nmodels: '{model}'\nartifacts: {{wheel: {{python: any}}}}\n"
                f"runtime: {{extra_ops: [{extra_ops}]}}\n"
            )
            return path

        mobilenet = models / "mobilenet_v2_035_96_float.tflite"
        print("| Command | Time | Memory |\n|---|--:|--:|")
        report("`plan`, 1 GB model", "plan", recipe(Path("large.tflite")))
        report("`inspect`, 1 GB model", "inspect", "large.tflite")
        report("`plan`, 100 models that share 12 MB of `test_data`", "plan", "shared/recipe.yaml")
        report("`plan`, 100 models with 12 MB of `test_data` each", "plan", "separate/recipe.yaml")
        report(
            "`build --memory 256m`, refused", "build", recipe(mobilenet), "--memory=256m", expect=4
        )

        # Two halves of one set of ops: the second needs new links, and no new kernels.
        spare = ["RELU", "RELU6", "TANH", "LOGISTIC", "ELU", "GELU", "PRELU", "HARD_SWISH"]
        chosen = [op for op in spare if uuid.uuid4().int % 2]
        measure("build", recipe(mobilenet, ", ".join(spare)))
        fresh = recipe(mobilenet, ", ".join(chosen))
        report("`build`, a new recipe with cached kernels, `python: any`", "build", fresh, runs=1)
        report("`build`, unchanged", "build", fresh)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
