"""Keeps weights small all the way into the compiled code.

XLA would fold any expansion of a constant back into floats. A barrier between the two stops it.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops.gen_xla_ops import xla_optimization_barrier

from ..wire import Array
from .frozen import Frozen, elements_of

_WORTH_QUANTIZING = 256  # elements. Smaller constants are biases and scales, which need precision.


def with_small_weights(model: Frozen, quantize: str, *, barrier: bool) -> Frozen:
    """Also rewrites what `quantize_weights` left, which neither XLA nor the converter takes."""
    constants = {node.name: node for node in model.graph.node if node.op == "Const"}
    graph = tf.compat.v1.GraphDef(versions=model.graph.versions, library=model.graph.library)
    for node in model.graph.node:
        operands = [constants.get(name.partition(":")[0]) for name in node.input]
        if node.op == "Dequantize" and all(operands):
            graph.node.extend(_expansion(node.name, barrier, *_from_dequantize(node, operands)))
        elif quantize != "none" and _is_weight(node):
            weights = tf.make_ndarray(node.attr["value"].tensor)
            small = (weights.astype(np.float16),) if quantize == "float16" else _to_int8(weights)
            graph.node.extend(_expansion(node.name, barrier, *small))
        else:
            graph.node.append(node)
    kept = [port.node for port in model.inputs + model.outputs]
    return replace(model, graph=tf.compat.v1.graph_util.extract_sub_graph(graph, kept))


def _is_weight(node: Any) -> bool:
    if node.op != "Const" or node.attr["dtype"].type != tf.float32.as_datatype_enum:
        return False
    if len(node.attr["value"].tensor.tensor_shape.dim) < 2 or elements_of(node) < _WORTH_QUANTIZING:
        return False
    return bool(np.isfinite(tf.make_ndarray(node.attr["value"].tensor)).all())  # not a mask


def _to_int8(weights: Array) -> tuple[Array, Array]:
    """One scale per output channel. A depthwise filter has those on its last axis but one."""
    channel = max(axis for axis, size in enumerate(weights.shape) if size > 1)
    others = tuple(axis for axis in range(weights.ndim) if axis != channel)
    if weights.size < 8 * weights.shape[channel]:  # the scales would outweigh the saving
        others = tuple(range(weights.ndim))
    scale = np.maximum(np.abs(weights).max(axis=others, keepdims=True), 1e-30) / 127
    return np.round(weights / scale).astype(np.int8), scale.astype(np.float32)


def _from_dequantize(node: Any, operands: list[Any]) -> tuple[Array, Array, Array]:
    """Every mode of the op is linear, so TensorFlow's own results for two codes define it."""
    codes, low, high = (tf.make_ndarray(operand.attr["value"].tensor) for operand in operands)
    dtype = tf.as_dtype(node.attr["T"].type)
    plain = np.dtype(dtype.name.removeprefix("q"))
    at_zero, at_100 = tf.raw_ops.Dequantize(
        input=tf.bitcast(np.array([0, 100], plain), dtype),
        min_range=low,
        max_range=high,
        mode=node.attr["mode"].s or "MIN_COMBINED",
        narrow_range=node.attr["narrow_range"].b,
    ).numpy()
    return codes.view(plain), np.asarray((at_100 - at_zero) / 100, np.float32), np.asarray(at_zero)


def _expansion(
    name: str, barrier: bool, stored: Array, scale: Array | None = None, offset: Array | None = None
) -> Any:
    """Nodes that end in one called `name`, whose value is stored * scale + offset."""
    with tf.Graph().as_default() as graph:
        with tf.name_scope(f"{name}/small/"):
            value = tf.constant(stored)
            if barrier:
                value = xla_optimization_barrier([value])[0]
            value = tf.cast(value, tf.float32)
            value = value if scale is None else value * scale
            value = value if offset is None else value + offset
        tf.identity(value, name="result")
    nodes = graph.as_graph_def().node
    nodes[-1].name = name
    return nodes
