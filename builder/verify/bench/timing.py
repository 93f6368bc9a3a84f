"""Runs runners/bench.c on a machine, and reads what it prints."""

import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.guest.wire import encode_calls
from builder.models.model import Model
from builder.models.summary import EntryPoint
from builder.support.errors import CheckError
from builder.support.units import MIB
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.bench.machines import BenchMachine
from builder.verify.proof.cases import as_call, candidate_cases
from builder.verify.proof.native_runners import C_SOURCES
from builder.verify.proof.runners import linux_compiler

_SLOWEST_SHOWN = 5
_COMPILE_MEMORY = 256 * MIB


@dataclass(frozen=True)
class Timing:
    model: str
    signature: str | None
    threads: int
    runs: int
    median_ms: float
    p90_ms: float
    memory_bytes: int
    slowest_ops: dict[str, float]  # milliseconds per run, over all the nodes of each
    xnnpack_nodes: dict[str, int]  # by op
    other_nodes: dict[str, int]


def link_program(engine: Engine, image: str, c_library: Members, platform: Platform) -> Files:
    """The benchmark program and its library."""
    command = [
        *linux_compiler(platform),
        *("-O2", "-Iinclude", "bench.c", "-Llib", "-ltensorflowlite_c", "-Wl,-rpath,$ORIGIN"),
        *("-o", "lib/bench"),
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
    """One timing per signature and thread count."""
    candidates = candidate_cases(model)
    covered = dict.fromkeys(case.entry for case in candidates[0])
    entries = [entry for entry in covered if entry.key is not None] or list(covered)
    files, script = {**program, "model": model.summary.path}, ["chmod +x bench"]
    for number, entry in enumerate(entries):
        calls = {
            f"calls{number}.{index}": encode_calls([as_call(c) for c in cases if c.entry == entry])
            for index, cases in enumerate(candidates)
        }
        files |= calls
        for count in threads:
            tries = (f"./bench model {name} {count} {seconds} > out 2> log" for name in calls)
            script.append(f"{' || '.join(tries)} || cat log; cat out; echo end")
    outputs = iter(f"{machine.run(chr(10).join(script), files)}\n".split("end\n"))
    return [read_timing(model, e, count, next(outputs)) for e in entries for count in threads]


def read_timing(model: Model, entry: EntryPoint, threads: int, output: str) -> Timing:
    rows: defaultdict[str, list[str]] = defaultdict(list)
    for line in output.splitlines():
        kind, _, rest = line.partition(" ")
        rows[kind].append(rest)
    if not rows["profiled"]:
        raise CheckError(
            f"{model.name} did not run: {output.strip()[:500]}",
            "The machine needs glibc 2.28 or later, and memory for the model.",
        )

    spent: Counter[str] = Counter()
    ran: defaultdict[int, set[int]] = defaultdict(set)
    for subgraph, node, nanoseconds, op in (row.split(" ", 3) for row in rows["node"]):
        ran[int(subgraph)].add(int(node))
        spent[op] += int(nanoseconds)
    for subgraph, nanoseconds, operator in (row.split(" ", 2) for row in rows["inside"]):
        ran.setdefault(int(subgraph), set())
        spent[f"XNNPACK {operator}"] += int(nanoseconds)

    # In a subgraph that ran, a node that never did has been replaced by the delegate.
    nodes = [
        (op, number in ran[subgraph])
        for subgraph in sorted(ran)
        for number, op in enumerate(model.summary.nodes[subgraph])
    ]
    times = [int(nanoseconds) / 1e6 for nanoseconds in rows["run"]]
    return Timing(
        model=model.name,
        signature=entry.key,
        threads=threads,
        runs=len(times),
        median_ms=round(statistics.median(times), 4),
        p90_ms=round(float(np.percentile(times, 90)), 4),
        memory_bytes=int(rows["memory"][0]) * 1024,
        slowest_ops={
            op: round(total / int(rows["profiled"][0]) / 1e6, 4)
            for op, total in spent.most_common(_SLOWEST_SHOWN)
        },
        xnnpack_nodes=dict(Counter(op for op, itself in nodes if not itself)),
        other_nodes=dict(Counter(op for op, itself in nodes if itself)),
    )
