"""Keeps weights small all the way into the compiled code.

XLA would fold any expansion of a constant back into floats. A barrier between the two stops it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops.gen_xla_ops import xla_optimization_barrier

from ..tensorflow_messages import Quantization
from ..wire import Array
from .frozen import FrozenModel
from .graphs import elements_of, node_of, shape_of, value_of

# Smaller constants are biases and scales, which need their precision.
_FEWEST_ELEMENTS_TO_QUANTIZE = 256
# With fewer weights than this in a channel, a scale for each would outweigh the saving.
_FEWEST_WEIGHTS_PER_SCALE = 8
_SMALLEST_PEAK = 1e-30  # A channel that is all zeros must not cause a division by zero.
_INT8_MAX = 127


@dataclass(frozen=True)
class _SmallWeights:
    """The float weights are stored * scale + offset."""

    stored: Array
    scale: Array | None = None
    offset: Array | None = None


def with_small_weights(model: FrozenModel, quantize: Quantization, *, barrier: bool) -> FrozenModel:
    """Replace each weight with a small constant, and the arithmetic that expands it.

    Whatever `quantize` says, this rewrites the Dequantize nodes that `quantize_weights` leaves,
    because neither XLA nor the converter takes them.
    """
    constants = {node.name: node for node in model.graph.node if node.op == "Const"}
    graph = tf.compat.v1.GraphDef(versions=model.graph.versions, library=model.graph.library)
    for node in model.graph.node:
        operands = [constants.get(node_of(tensor)) for tensor in node.input]
        if node.op == "Dequantize" and all(operands):
            small = _from_dequantize(node, operands)
        elif quantize != "none" and _is_weight(node):
            small = _quantize(value_of(node), quantize)
        else:
            graph.node.append(node)
            continue
        graph.node.extend(_expanding_nodes(node.name, small, barrier=barrier))
    # The operands of each Dequantize node are now unused, and this drops them.
    port_nodes = [port.node for port in model.inputs + model.outputs]
    return replace(model, graph=tf.compat.v1.graph_util.extract_sub_graph(graph, port_nodes))


def _is_weight(node: Any) -> bool:
    if node.op != "Const" or node.attr["dtype"].type != tf.float32.as_datatype_enum:
        return False
    if len(shape_of(node)) < 2 or elements_of(node) < _FEWEST_ELEMENTS_TO_QUANTIZE:
        return False
    # A constant with an infinity in it is a mask, which no scale can express.
    return bool(np.isfinite(value_of(node)).all())


def _quantize(weights: Array, quantize: Quantization) -> _SmallWeights:
    if quantize == "float16":
        return _SmallWeights(weights.astype(np.float16))
    peak = np.abs(weights).max(axis=_axes_that_share_a_scale(weights), keepdims=True)
    scale = np.maximum(peak, _SMALLEST_PEAK) / _INT8_MAX
    return _SmallWeights(np.round(weights / scale).astype(np.int8), scale.astype(np.float32))


def _axes_that_share_a_scale(weights: Array) -> tuple[int, ...]:
    """Each output channel gets a scale of its own, where that pays."""
    # The channels are on the last axis, or on the last but one in a depthwise filter.
    channel_axis = max(axis for axis, size in enumerate(weights.shape) if size > 1)
    if weights.size < _FEWEST_WEIGHTS_PER_SCALE * weights.shape[channel_axis]:
        return tuple(range(weights.ndim))
    return tuple(axis for axis in range(weights.ndim) if axis != channel_axis)


def _from_dequantize(node: Any, operands: list[Any]) -> _SmallWeights:
    """Every mode of the op is linear, so TensorFlow's own results for two codes define it."""
    codes, low, high = map(value_of, operands)
    quantized_type = tf.as_dtype(node.attr["T"].type)
    integer_type = np.dtype(quantized_type.name.removeprefix("q"))
    at_zero, at_100 = tf.raw_ops.Dequantize(
        input=tf.bitcast(np.array([0, 100], integer_type), quantized_type),
        min_range=low,
        max_range=high,
        mode=node.attr["mode"].s or "MIN_COMBINED",
        narrow_range=node.attr["narrow_range"].b,
    ).numpy()
    return _SmallWeights(
        stored=codes.view(integer_type),
        scale=np.asarray((at_100 - at_zero) / 100, np.float32),
        offset=np.asarray(at_zero),
    )


def _expanding_nodes(name: str, weights: _SmallWeights, *, barrier: bool) -> Any:
    """The last of the nodes takes `name`, so that those which used the old node now use it."""
    with tf.Graph().as_default() as graph:
        with tf.name_scope(f"{name}/small/"):
            value = tf.constant(weights.stored)
            if barrier:
                value = xla_optimization_barrier([value])[0]
            value = tf.cast(value, tf.float32)
            if weights.scale is not None:
                value = value * weights.scale
            if weights.offset is not None:
                value = value + weights.offset
        tf.identity(value, name="result")
    nodes = graph.as_graph_def().node
    nodes[-1].name = name
    return nodes
