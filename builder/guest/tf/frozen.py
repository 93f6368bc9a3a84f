"""The one form that every model is brought into: a graph of constants, and how to call it."""

import math
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from ..wire import Array

Sample = Sequence[Array]  # one array per input, or per output


@dataclass(frozen=True)
class GraphPort:
    name: str
    tensor: str  # NODE:INDEX
    type: str
    shape: tuple[int, ...] | None  # -1 where the size may change; None if the rank may too

    @property
    def node(self) -> str:
        return self.tensor.partition(":")[0]

    @property
    def is_fixed(self) -> bool:
        return self.shape is not None and -1 not in self.shape

    def spec(self) -> Any:
        shape = self.shape and [None if size < 0 else size for size in self.shape]
        return tf.TensorSpec(shape, self.type, self.name)


@dataclass(frozen=True)
class Frozen:
    signature: str
    graph: Any  # a GraphDef
    inputs: tuple[GraphPort, ...]
    outputs: tuple[GraphPort, ...]
    frozen_variables: int = 0

    @property
    def is_random(self) -> bool:
        stateful = ("Random", "TruncatedNormal", "Multinomial")
        return any(node.op.startswith(stateful) for node in all_nodes(self.graph))

    @contextmanager
    def session(self) -> Iterator[Any]:
        with tf.Graph().as_default() as graph:
            tf.graph_util.import_graph_def(self.graph, name="")
        one = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=1, inter_op_parallelism_threads=1
        )
        with tf.compat.v1.Session(graph=graph, config=one) as session:
            yield session

    def call(self, session: Any, sample: Sample, **options: Any) -> list[Array]:
        feeds = {port.tensor: value for port, value in zip(self.inputs, sample, strict=True)}
        outputs = session.run([port.tensor for port in self.outputs], feeds, **options)
        return [np.asarray(output) for output in outputs]

    def run(self, samples: Sequence[Sample]) -> list[list[Array]]:
        with self.session() as session:
            return [self.call(session, sample) for sample in samples]

    def milliseconds(self, session: Any, sample: Sample, seconds: float) -> list[float]:
        """The time of each of at least ten runs."""
        self.call(session, sample)  # the first one optimises the graph
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < 10 or time.perf_counter() < end:
            started = time.perf_counter()
            self.call(session, sample)
            times.append(1000 * (time.perf_counter() - started))
        return times

    def benchmark(self, sample: Sample, seconds: float) -> dict[str, Any]:
        ops = {node.name: node.op for node in self.graph.node}
        trace, spent = tf.compat.v1.RunMetadata(), Counter[str]()
        with self.session() as session:
            times = self.milliseconds(session, sample, seconds)
            tracing = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)
            self.call(session, sample, options=tracing, run_metadata=trace)
        for node in (node for device in trace.step_stats.dev_stats for node in device.node_stats):
            ran_as = node.timeline_label.partition(" = ")[2].partition("(")[0]
            spent[ran_as or ops.get(node.node_name, node.node_name)] += node.all_end_rel_micros
        return {
            "signature": self.signature,
            "runs": len(times),
            "median_ms": round(statistics.median(times), 4),
            "p90_ms": round(float(np.percentile(times, 90)), 4),
            "slowest_ops": {op: microseconds / 1000 for op, microseconds in spent.most_common(5)},
        }


def all_nodes(graph: Any) -> list[Any]:
    return [
        *graph.node,
        *(node for function in graph.library.function for node in function.node_def),
    ]


def elements_of(constant: Any) -> int:
    return math.prod(dim.size for dim in constant.attr["value"].tensor.tensor_shape.dim)


def constant_bytes(graph: Any) -> int:
    constants = (node for node in all_nodes(graph) if node.op == "Const")
    return sum(elements_of(c) * (tf.as_dtype(c.attr["dtype"].type).size or 0) for c in constants)


def largest_error(actual: Sequence[Sample], expected: Sequence[Sample]) -> float:
    """As a fraction of the largest value that each output takes. NaN in a new place counts as 1."""
    worst = 0.0
    for got, wanted in zip(zip(*actual, strict=True), zip(*expected, strict=True), strict=True):
        ours, theirs = (np.concatenate([a.ravel() for a in arrays]) for arrays in (got, wanted))
        if ours.shape != theirs.shape or theirs.dtype.kind not in "fiuc":
            worst = max(worst, float(not np.array_equal(ours, theirs)))
            continue
        finite = np.isfinite(theirs)
        ours, theirs = ours[finite].astype(complex), theirs[finite].astype(complex)
        error = np.abs(ours - theirs).max(initial=0) / np.abs(theirs).max(initial=1e-6)
        worst = max(worst, float(error) if np.isfinite(error) else 1.0)
    return worst
