"""Applies graph transforms one at a time, and measures the graph after each."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import tensorflow as tf
from tensorflow.python.util._pywrap_transform_graph import TransformGraphWithStringInputs

from .frozen import Frozen, Sample, largest_error
from .refusal import refusing

_TIMING_SECONDS = 0.3
_WEIGHTED = ("Conv2D", "DepthwiseConv2dNative", "MatMul")


def transform(
    model: Frozen, transforms: Sequence[str], samples: Sequence[Sample] | None
) -> tuple[Frozen, list[dict[str, Any]]]:
    """The result, and a row for the original and for each step. With no samples, nothing is run."""
    expected = model.run(samples) if samples else None

    def row(title: str, current: Frozen, changed: bool) -> dict[str, Any]:
        measured = {}
        if samples and expected:
            with current.session() as session:
                error = largest_error([current.call(session, s) for s in samples], expected)
                times = current.milliseconds(session, samples[0], _TIMING_SECONDS)
            measured = {
                "error": None if model.is_random else error,
                "milliseconds": round(statistics.median(times), 3),
            }
        return {
            "transform": title,
            "signature": model.signature,
            "changed": changed,
            "nodes": len(current.graph.node),
            "bytes": current.graph.ByteSize(),
            "batch_norms": count_batch_norms(current.graph),
            **measured,
        }

    rows = [row("original", model, changed=True)]
    for step in transforms:
        with refusing(f"{step} failed", "Check its arguments, and its place in the order."):
            before, model = model, replace(model, graph=_apply(model, step))
        with refusing(f"the graph no longer runs after {step}", "Change or remove that step."):
            rows.append(row(step, model, _differs(before.graph, model.graph, step)))
    return model, rows


def count_batch_norms(graph: Any) -> int:
    """The fused ones, and those that are spelled out as a product with a layer's result."""
    nodes = {node.name: node for node in graph.node}

    def source_op(name: str) -> str:
        node = nodes.get(name.partition(":")[0])
        passes_on = node and node.op in ("Identity", "CheckNumerics", "BiasAdd")
        return source_op(node.input[0]) if node and passes_on else str(node and node.op)

    varying = {node.name for node in graph.node if node.op == "Placeholder"}
    users: dict[str, list[str]] = {}
    for node in graph.node:
        for name in node.input:
            users.setdefault(name.partition(":")[0], []).append(node.name)
    pending = list(varying)
    while pending:
        fresh = set(users.get(pending.pop(), ())) - varying
        varying |= fresh
        pending += fresh

    def scales_a_layer(node: Any) -> bool:
        operands = [name for name in node.input if name.partition(":")[0] in varying]
        return node.op == "Mul" and len(operands) == 1 and source_op(operands[0]) in _WEIGHTED

    return sum("BatchNorm" in node.op or scales_a_layer(node) for node in graph.node)


def _apply(model: Frozen, step: str) -> Any:
    graph = model.graph
    if step.startswith("fold_old_batch_norms"):
        graph = _with_old_batch_norms(graph)
    inputs, outputs = (",".join(p.node for p in ports) for ports in (model.inputs, model.outputs))
    result = tf.compat.v1.GraphDef.FromString(
        TransformGraphWithStringInputs(
            graph.SerializeToString(), inputs.encode(), outputs.encode(), step.encode()
        )
    )
    result.versions.CopyFrom(graph.versions)  # most transforms drop them
    return result


def _with_old_batch_norms(graph: Any) -> Any:
    """The transform knows only the first version of the op, and skips the others in silence."""
    copy = tf.compat.v1.GraphDef.FromString(graph.SerializeToString())
    for node in copy.node:
        newer = node.op in ("FusedBatchNormV2", "FusedBatchNormV3")
        if newer and "is_training" in node.attr and not node.attr["is_training"].b:
            node.op = "FusedBatchNorm"
            for name in {"U", "_output_shapes"} & set(node.attr):
                del node.attr[name]
    return copy


def _differs(before: Any, after: Any, step: str) -> bool:
    """Every transform may reorder the nodes, and only one of them means to."""
    if step.startswith("sort_by_execution_order"):
        return [node.name for node in before.node] != [node.name for node in after.node]
    return {node.name: node for node in before.node} != {node.name: node for node in after.node}
