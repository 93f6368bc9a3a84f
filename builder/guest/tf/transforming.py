"""Applies graph transforms one at a time, and measures the graph after each."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import tensorflow as tf
from tensorflow.python.util._pywrap_transform_graph import TransformGraphWithStringInputs

from ..tensorflow_messages import TransformStep
from .accuracy import largest_error
from .batch_norms import count_batch_norms
from .frozen import FrozenModel, PortValues
from .refusal import refusing

_TIMING_SECONDS = 0.3


def apply_transforms(
    original: FrozenModel, transforms: Sequence[str], samples: Sequence[PortValues]
) -> tuple[FrozenModel, list[TransformStep]]:
    """Return the result, and a step for the original and for each transform.

    With no samples nothing is run, and the steps have no error or time.
    """
    expected = original.run(samples) if samples else []
    model = original
    steps = [_measure("original", original, samples, expected, changed=True)]
    for transform in transforms:
        graph = _apply(model, transform)
        changed = _differs(model.graph, graph, transform)
        model = replace(model, graph=graph)
        with refusing(f"the graph no longer runs after {transform}", "Change or remove that step."):
            steps.append(_measure(transform, model, samples, expected, changed=changed))
    return model, steps


def _measure(
    transform: str,
    model: FrozenModel,
    samples: Sequence[PortValues],
    expected: Sequence[PortValues],
    *,
    changed: bool,
) -> TransformStep:
    error = None
    milliseconds = None
    if samples:
        with model.session() as session:
            outputs = [model.call(session, sample) for sample in samples]
            times = model.time_runs(session, samples[0], _TIMING_SECONDS)
        milliseconds = round(statistics.median(times), 3)
        if not model.is_random:
            error = largest_error(outputs, expected)
    return TransformStep(
        transform=transform,
        signature=model.signature,
        changed=changed,
        nodes=len(model.graph.node),
        bytes=model.graph.ByteSize(),
        batch_norms=count_batch_norms(model.graph),
        error=error,
        milliseconds=milliseconds,
    )


def _apply(model: FrozenModel, transform: str) -> Any:
    graph = model.graph
    if transform.startswith("fold_old_batch_norms"):
        graph = _with_old_batch_norms(graph)
    inputs = ",".join(port.node for port in model.inputs)
    outputs = ",".join(port.node for port in model.outputs)
    remedy = "Check its arguments, and its place in the order."
    with refusing(f"{transform} failed", remedy, native=True):
        serialized = TransformGraphWithStringInputs(
            graph.SerializeToString(), inputs.encode(), outputs.encode(), transform.encode()
        )
    result = tf.compat.v1.GraphDef.FromString(serialized)
    # Most transforms drop the graph's versions.
    result.versions.CopyFrom(graph.versions)
    return result


def _with_old_batch_norms(graph: Any) -> Any:
    """The transform knows only the first version of the op, and skips the others in silence."""
    copy = tf.compat.v1.GraphDef.FromString(graph.SerializeToString())
    for node in copy.node:
        is_newer = node.op in ("FusedBatchNormV2", "FusedBatchNormV3")
        # A node that does not say is for training.
        is_for_inference = "is_training" in node.attr and not node.attr["is_training"].b
        if is_newer and is_for_inference:
            node.op = "FusedBatchNorm"
            # The first version has no type U, and has fewer outputs than the third.
            for attribute in {"U", "_output_shapes"} & set(node.attr):
                del node.attr[attribute]
    return copy


def _differs(before: Any, after: Any, transform: str) -> bool:
    """Every transform may reorder the nodes, and only one of them means to."""
    if transform.startswith("sort_by_execution_order"):
        return [node.name for node in before.node] != [node.name for node in after.node]
    return {node.name: node for node in before.node} != {node.name: node for node in after.node}
