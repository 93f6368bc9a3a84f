"""The one form that every model is brought into: a graph of constants, and how to call it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from ..tensorflow_messages import GraphPort
from ..wire import Array
from .graphs import all_nodes

PortValues = Sequence[Array]  # It has one array for each input of a model, or for each output.

_RANDOM_OP_PREFIXES = ("Random", "TruncatedNormal", "Multinomial")
_FEWEST_TIMED_RUNS = 10


@dataclass(frozen=True)
class FrozenModel:
    """One signature of a model, with its variables turned into constants."""

    signature: str
    graph: Any  # This is a GraphDef.
    inputs: tuple[GraphPort, ...]
    outputs: tuple[GraphPort, ...]
    frozen_variables: int = 0

    @property
    def is_random(self) -> bool:
        return any(node.op.startswith(_RANDOM_OP_PREFIXES) for node in all_nodes(self.graph))

    @contextmanager
    def session(self) -> Iterator[Any]:
        """Use one thread, so that times and rounding do not depend on the number of cores."""
        with tf.Graph().as_default() as graph:
            tf.graph_util.import_graph_def(self.graph, name="")
        one_thread = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=1, inter_op_parallelism_threads=1
        )
        with tf.compat.v1.Session(graph=graph, config=one_thread) as session:
            yield session

    def call(self, session: Any, sample: PortValues, **run_options: Any) -> PortValues:
        feeds = {port.tensor: value for port, value in zip(self.inputs, sample, strict=True)}
        outputs = session.run([port.tensor for port in self.outputs], feeds, **run_options)
        return [np.asarray(output) for output in outputs]

    def run(self, samples: Sequence[PortValues]) -> list[PortValues]:
        with self.session() as session:
            return [self.call(session, sample) for sample in samples]

    def time_runs(self, session: Any, sample: PortValues, seconds: float) -> list[float]:
        """Run the model for that long, and return the milliseconds that each run took."""
        # The first run optimises the graph, so it is not timed.
        self.call(session, sample)
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < _FEWEST_TIMED_RUNS or time.perf_counter() < end:
            started = time.perf_counter()
            self.call(session, sample)
            times.append(1000 * (time.perf_counter() - started))
        return times


def tensor_spec(port: GraphPort) -> Any:
    if port.shape is None:
        return tf.TensorSpec(None, port.type, port.name)
    shape = [None if size < 0 else size for size in port.shape]
    return tf.TensorSpec(shape, port.type, port.name)
