"""Links guest/runners/bench.c with a runtime, and times models with it on a machine."""

import statistics
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_programs
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.summary import EntryPoint
from builder.models.test_data import Case
from builder.support.errors import CheckError
from builder.support.units import MIB
from builder.toolchain import image_paths
from builder.toolchain.linux_targets import linux_compiler
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.bench.machines import BenchMachine
from builder.verify.bench.measurements import Measurements, read_measurements
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.native_runners import C_SOURCES

_SLOWEST_SHOWN = 5
_COMPILE_MEMORY = 256 * MIB
_END_OF_OUTPUT = "end"  # The script prints this line after each run of the program.
# The toolchain image keeps its stock runtime apart. A board's is wherever its Python finds it.
_STOCK_PATH = f'PYTHONPATH="$PYTHONPATH:{image_paths.REFERENCE_RUNTIME}"'
_TIME_STOCK = f"{_STOCK_PATH} python3 -B -m guest.time_stock"


@dataclass(frozen=True)
class Timing:
    """Holds the figures for one signature on one thread count, as `bench --json` prints them."""

    model: str
    signature: str | None
    threads: int
    runs: int
    median_ms: float
    p90_ms: float
    memory_bytes: int
    slowest_ops: dict[str, float]  # These are milliseconds per run, summed over an op's nodes.
    xnnpack_nodes: dict[str, int]  # This counts the nodes of each op that XNNPACK took.
    other_nodes: dict[str, int]
    all_ops: dict[str, float]  # This is as `slowest_ops`, for every op.
    stock_runtime: str | None  # This is its name and version, if the machine has one.
    stock_median_ms: float | None  # This is None if that could not run the model.


def link_program(engine: Engine, image: str, c_library: Members, platform: Platform) -> Files:
    """Return the benchmark program and the library that it needs beside it."""
    command = [
        *linux_compiler(platform),
        "-O2",
        "-Iinclude",
        "bench.c",
        "-Llib",
        "-ltensorflowlite_c",
        "-Wl,-rpath,$ORIGIN",
        "-o",
        "lib/bench",
    ]
    with (
        engine.container(ContainerSpec(image, command, _COMPILE_MEMORY)) as container,
        tempfile.TemporaryDirectory() as folder,
    ):
        container.send({**c_library, **C_SOURCES})
        output = " ".join(container.run())
        if container.wait().code:
            raise CheckError(f"The benchmark does not link with this runtime: {output[-500:]}")
        container.fetch("lib", Path(folder))
        return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def time_model(
    machine: BenchMachine, program: Files, model: Model, threads: Sequence[int], seconds: float
) -> list[Timing]:
    """Time each of the model's signatures on each thread count."""
    candidates = candidate_cases(model)
    files = {**program, **guest_programs(), "model": model.content()}
    # One script does everything, so that the files are sent to a board only once.
    script = ["chmod +x bench"]
    planned: list[tuple[EntryPoint, int]] = []
    for number, entry_point in enumerate(_entry_points_to_time(candidates[0])):
        call_files = {
            f"calls{number}.{alternative}": _calls_of(entry_point, cases)
            for alternative, cases in enumerate(candidates)
        }
        files |= call_files
        for thread_count in threads:
            script.append(_script_line(call_files, thread_count, seconds))
            planned.append((entry_point, thread_count))

    printed = machine.run("\n".join(script), files) + "\n"
    outputs = printed.split(f"{_END_OF_OUTPUT}\n")
    return [
        read_timing(model, entry_point, thread_count, outputs[number])
        for number, (entry_point, thread_count) in enumerate(planned)
    ]


def read_timing(model: Model, entry_point: EntryPoint, threads: int, output: str) -> Timing:
    measured = read_measurements(output)
    if measured is None:
        raise CheckError(
            f"{model.name} did not run: {output.strip()[:500]}",
            "The machine needs the C library of docs/boards.md, and memory for the model.",
        )
    run_ms = [nanoseconds / 1e6 for nanoseconds in measured.run_nanoseconds]
    stock_ms = [nanoseconds / 1e6 for nanoseconds in measured.stock_nanoseconds]
    all_ops = {
        op: round(nanoseconds / measured.profiled_runs / 1e6, 4)
        for op, nanoseconds in measured.profiled_nanoseconds_by_op.most_common()
    }
    xnnpack_nodes, other_nodes = _count_nodes(model, measured)
    return Timing(
        model=model.name,
        signature=entry_point.key,
        threads=threads,
        runs=len(run_ms),
        median_ms=round(statistics.median(run_ms), 4),
        p90_ms=round(float(np.percentile(run_ms, 90)), 4),
        memory_bytes=measured.peak_memory_bytes,
        slowest_ops=dict(islice(all_ops.items(), _SLOWEST_SHOWN)),
        xnnpack_nodes=xnnpack_nodes,
        other_nodes=other_nodes,
        all_ops=all_ops,
        stock_runtime=measured.stock_runtime,
        stock_median_ms=round(statistics.median(stock_ms), 4) if stock_ms else None,
    )


def _entry_points_to_time(cases: Sequence[Case]) -> list[EntryPoint]:
    # A signature reaches the first subgraph too, so that is timed only if there is no signature.
    entry_points = list(dict.fromkeys(case.entry for case in cases))
    signatures = [entry_point for entry_point in entry_points if entry_point.key is not None]
    return signatures or entry_points


def _calls_of(entry_point: EntryPoint, cases: Sequence[Case]) -> bytes:
    return encode_calls([as_call(case) for case in cases if case.entry == entry_point])


def _script_line(call_files: Iterable[str], threads: int, seconds: float) -> str:
    """Try each file of calls until the model accepts one. If it accepts none, print the log."""
    attempts = [f"model {name} {threads} {seconds}" for name in call_files]
    ours = " || ".join(f"./bench {arguments} > out 2> log" for arguments in attempts)
    stock = " || ".join(f"{_TIME_STOCK} {arguments} > out 2> log" for arguments in attempts)
    return f"{ours} || cat log; cat out; {stock}; cat out; echo {_END_OF_OUTPUT}"


def _count_nodes(model: Model, measured: Measurements) -> tuple[dict[str, int], dict[str, int]]:
    """Count by op the nodes that XNNPACK took, and then those that it left."""
    taken: Counter[str] = Counter()
    left: Counter[str] = Counter()
    for subgraph, own_nodes in sorted(measured.own_nodes_by_subgraph.items()):
        for node, op in enumerate(model.summary.nodes[subgraph]):
            # In a subgraph that ran, a node that never did has been replaced by the delegate.
            if node in own_nodes:
                left[op] += 1
            else:
                taken[op] += 1
    return dict(taken), dict(left)
