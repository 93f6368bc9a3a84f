"""Times each signature of a model in TensorFlow, as its benchmark_model did."""

import statistics
from collections import Counter
from typing import Any

import numpy as np
import tensorflow as tf

from ...tensorflow_messages import BenchFindings, BenchJob, SignatureTiming
from ..answering import answer
from ..frozen import FrozenModel, PortValues
from ..loading import load
from ..refusal import refusing
from ..samples import seeded_samples

_SLOWEST_SHOWN = 5


def bench(job: BenchJob) -> BenchFindings:
    with refusing("TensorFlow cannot run it", "Check `inputs`, `outputs` and `shapes`."):
        return BenchFindings([_time(model, job.seconds) for model in load(job.source)])


def _time(model: FrozenModel, seconds: float) -> SignatureTiming:
    sample = seeded_samples(model)[0]
    with model.session() as session:
        times = model.time_runs(session, sample, seconds)
        # Tracing slows a run down, so it has a run of its own.
        microseconds = _microseconds_by_op(model, session, sample)
    return SignatureTiming(
        signature=model.signature,
        runs=len(times),
        median_ms=round(statistics.median(times), 4),
        p90_ms=round(float(np.percentile(times, 90)), 4),
        slowest_ops={op: spent / 1000 for op, spent in microseconds.most_common(_SLOWEST_SHOWN)},
    )


def _microseconds_by_op(model: FrozenModel, session: Any, sample: PortValues) -> Counter[str]:
    trace = tf.compat.v1.RunMetadata()
    tracing = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.FULL_TRACE)
    model.call(session, sample, options=tracing, run_metadata=trace)

    written_ops = {node.name: node.op for node in model.graph.node}
    spent: Counter[str] = Counter()
    for device in trace.step_stats.dev_stats:
        for node in device.node_stats:
            # TensorFlow fuses ops before a run. The label, "NAME = OP(INPUTS)", names what ran.
            ran_as = node.timeline_label.partition(" = ")[2].partition("(")[0]
            op = ran_as or written_ops.get(node.node_name, node.node_name)
            spent[op] += node.all_end_rel_micros
    return spent


if __name__ == "__main__":
    answer(BenchJob, bench)
