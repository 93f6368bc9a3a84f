"""Reads what guest/runners/bench.c prints. The first word of each line says what the line holds."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Measurements:
    run_nanoseconds: list[int] = field(default_factory=list)
    peak_memory_bytes: int = 0
    # The profiler slows a model down, so it watches some further runs that are not timed.
    profiled_runs: int = 0
    profiled_nanoseconds_by_op: Counter[str] = field(default_factory=Counter)
    # Each subgraph that ran has an entry, which numbers the nodes that ran outside XNNPACK.
    own_nodes_by_subgraph: dict[int, set[int]] = field(default_factory=dict)
    # guest/time_stock.py adds these, if the machine has a stock runtime.
    stock_runtime: str | None = None
    stock_nanoseconds: list[int] = field(default_factory=list)


def read_measurements(output: str) -> Measurements | None:
    """Return None if the program did not reach its last line, which counts the profiled runs."""
    lines = [line.partition(" ") for line in output.splitlines()]
    if not any(label == "profiled" for label, _, _ in lines):
        return None
    measured = Measurements()
    xnnpack_nanoseconds: Counter[str] = Counter()
    for label, _, values in lines:
        if label == "run":
            measured.run_nanoseconds.append(int(values))
        elif label == "stock":
            measured.stock_runtime = values
        elif label == "stock-run":
            measured.stock_nanoseconds.append(int(values))
        elif label == "memory":
            measured.peak_memory_bytes = int(values) * 1024
        elif label == "profiled":
            measured.profiled_runs = int(values)
        elif label == "node":
            subgraph, node, nanoseconds, op = values.split(" ", 3)
            measured.own_nodes_by_subgraph.setdefault(int(subgraph), set()).add(int(node))
            measured.profiled_nanoseconds_by_op[op] += int(nanoseconds)
        elif label == "inside":
            # A step of the delegate can do the work of several nodes, so it has a name of its own.
            subgraph, nanoseconds, operator = values.split(" ", 2)
            measured.own_nodes_by_subgraph.setdefault(int(subgraph), set())
            xnnpack_nanoseconds[f"XNNPACK {operator}"] += int(nanoseconds)
    measured.profiled_nanoseconds_by_op.update(xnnpack_nanoseconds)
    return measured
