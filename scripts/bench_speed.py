"""Sets our runtime beside ai-edge-litert: latency, time to the first result, and peak memory.

Nothing else may run on the machine meanwhile. docs/benchmarks.md has the method.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

from benchmarking import build, print_header, print_row
from builder.toolchain.pins import pins

PROBE = Path(__file__).with_name("speed_probe.py")
TURNS_PER_ROUND = 3
# A runtime's idle threads spin for a while, and must be asleep before the other's turn.
SECONDS_BETWEEN_TURNS = 0.05
SMALL_MODEL = Path(__file__).parents[1] / "configs/models/chime.tflite"


class Figures(NamedTuple):
    latency: float
    first_result: float
    after_numpy: float  # This is the part of that time in which the two runtimes differ.
    memory: float


UNITS = {"latency": "ms", "first_result": "ms", "after_numpy": "ms", "memory": "MiB"}


@dataclass(frozen=True)
class Runtime:
    python: Path
    package: str
    folder: Path | None  # Without one, the package is installed in that Python.
    resolver: str


class Probe:
    """This is a running speed_probe.py, which has had its first result."""

    def __init__(self, runtime: Runtime, model: Path, threads: int) -> None:
        command = [runtime.python, PROBE, runtime.package, model, threads, runtime.resolver]
        # NumPy's own threads would compete for the cores.
        settings = {"PYTHONPATH": str(runtime.folder or ""), "OPENBLAS_NUM_THREADS": "1"}
        self._title = f"{runtime.package} on {model.name}"
        self._latencies: list[float] = []
        self._peak_kib = 0.0
        time.sleep(SECONDS_BETWEEN_TURNS)
        started = time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            bufsize=0,
            env=os.environ | settings,
        )
        (self._after_numpy,) = self._read_numbers()
        self._first_result = time.perf_counter() - started

    def take_turn(self) -> None:
        time.sleep(SECONDS_BETWEEN_TURNS)
        assert self._process.stdin
        self._process.stdin.write(b"\n")
        latency, self._peak_kib = self._read_numbers()
        self._latencies.append(latency)

    def finish(self) -> Figures:
        self._process.communicate()
        seconds = statistics.median(self._latencies), self._first_result, self._after_numpy
        latency, first_result, after_numpy = (1000 * each for each in seconds)
        return Figures(latency, first_result, after_numpy, self._peak_kib / 1024)

    def _read_numbers(self) -> list[float]:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return list(map(float, line.split()))
        sys.exit(
            f"{self._title} failed:\n{self._process.communicate()[1].decode(errors='replace')}"
        )


class Round(NamedTuple):
    ours: Figures
    theirs: Figures

    def ratio(self, figure: str) -> float:
        return float(getattr(self.ours, figure) / getattr(self.theirs, figure))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", type=Path, nargs="+", help=".tflite files")
    add("--threads", type=int, nargs="+", default=[1, 2])
    add("--rounds", type=int, default=5)
    add("--without-xnnpack", action="store_true", help="compare the built-in kernels")
    add("--python", type=Path, help="a Python that has ai-edge-litert [a new one]")
    add("--ours", type=Path, metavar="FOLDER", help="an installed wheel [a new one, with all ops]")
    add("--against", type=Path, metavar="FOLDER", help="another, in place of ai-edge-litert")
    return parser.parse_args()


def reference_python(scratch: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    python = scratch / "venv/bin/python"
    requirement = f"ai-edge-litert=={pins().pypi.reference['ai-edge-litert']}"
    subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
    return python


def install_our_wheel(python: Path, scratch: Path) -> Path:
    wheel = {"archs": os.uname().machine, "python": "{}.{}".format(*sys.version_info)}
    recipe = {"models": str(SMALL_MODEL), "runtime": {"ops": "all"}, "artifacts": {"wheel": wheel}}
    os.chdir(scratch)
    manifest = build("speed", recipe)
    built = Path(manifest["folder"], manifest["artifacts"][0]["path"])
    install = ["install", "--quiet", "--no-deps", f"--target={scratch / 'ours'}", str(built)]
    subprocess.run([python, "-m", "pip", *install], check=True)
    return scratch / "ours"


def take_turns(
    ours: Runtime, theirs: Runtime, model: Path, threads: int, count: int
) -> list[Round]:
    """Each goes first in every other round, so that a busy moment costs both alike."""
    model.read_bytes()  # Both then find the file in the system's cache.
    rounds = []
    for number in range(count):
        order = [ours, theirs] if number % 2 else [theirs, ours]
        probes = {runtime: Probe(runtime, model, threads) for runtime in order}
        for runtime in order * TURNS_PER_ROUND:
            probes[runtime].take_turn()
        rounds.append(Round(probes[ours].finish(), probes[theirs].finish()))
    return rounds


def with_spread(ratios: Iterable[float]) -> str:
    ordered = sorted(ratios)
    return f"{statistics.median(ordered):.2f} ({ordered[0]:.2f}-{ordered[-1]:.2f})"


def print_table(models: Sequence[Path], measure: Callable[[Path], list[Round]], title: str) -> None:
    print_header(title, "Latency", "First result", "Of that, after NumPy", "Peak memory")
    table = []
    for model in models:
        table.append(rounds := measure(model))
        cells = []
        for figure, unit in UNITS.items():
            own = statistics.median(getattr(each.ours, figure) for each in rounds)
            ratio = with_spread(each.ratio(figure) for each in rounds)
            cells.append(f"{own:.{1 if own < 20 else 0}f} {unit}: {ratio}")
        print_row(model.stem, *cells)

    cells = []
    for figure in UNITS:
        # Each round has a mean of its own, which gives the mean its spread.
        means = (
            statistics.geometric_mean(each.ratio(figure) for each in same_round)
            for same_round in zip(*table, strict=True)
        )
        cells.append(f"**{with_spread(means)}**")
    print_row("**Geometric mean**", *cells)


def main() -> None:
    arguments = parse_arguments()
    models = [model.resolve() for model in arguments.models]
    resolver = "BUILTIN_WITHOUT_DEFAULT_DELEGATES" if arguments.without_xnnpack else "AUTO"
    folder, against = (path and path.resolve() for path in (arguments.ours, arguments.against))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        python = arguments.python.absolute() if arguments.python else reference_python(scratch)
        folder = folder or install_our_wheel(python, scratch)
        ours = Runtime(python, "tflite_runtime", folder, resolver)
        theirs = Runtime(
            python, "tflite_runtime" if against else "ai_edge_litert", against, resolver
        )
        for threads in arguments.threads:
            print_table(
                models,
                partial(take_turns, ours, theirs, threads=threads, count=arguments.rounds),
                "1 thread" if threads == 1 else f"{threads} threads",
            )


if __name__ == "__main__":
    main()
