"""Quantised weights for cases, and the real numbers that they stand for."""

import ml_dtypes
import numpy as np

from conformance.operands import constant, result


def weights(draw, layout, shape, axis=0, zero_points=False, block=None, scale_type="float16"):
    """Return a constant of about -1 to 1. `layout` is a type and an encoding, such as int4/channel.

    `block` is a size along the last axis, or a whole shape.
    """
    type_name, _, encoding = layout.partition("/")
    if not encoding:
        return draw(type_name, shape, -1, 1).constant()
    highest = ml_dtypes.iinfo(type_name).max
    stored = draw(type_name, shape, max(-highest - 1, -127 if highest < 128 else -highest), highest)

    grid = {"tensor": (), "channel": (shape[axis],), "block": None}[encoding]
    if encoding == "block":
        grid = -(-np.array(shape) // _block_shape(shape, block))
    scales = draw.random.uniform(0.3, 1, grid) / (highest + 1)
    middle = (highest + 1) // 2 if type_name.startswith("u") else 0
    offsets = draw.random.choice([middle - 1, middle + 1], grid) if zero_points else 0

    if encoding != "block":
        fields = {"scale": scales, "zero_point": offsets, "channel_axis": axis if grid else 0}
        return stored.changed(**fields).constant()
    blocks = {"size": block} if isinstance(block, int) else {"size": 0, "shape": block}
    offsets = offsets.astype("int32") if zero_points else None
    return stored.in_blocks(scales.astype(scale_type), offsets, **blocks).constant()


def real(operand):
    """Return the numbers that an operand's values stand for."""
    values, tensor = operand.values.astype(np.float64), operand.tensor
    if layout := operand.block_layout:
        block = _block_shape(values.shape, layout.get("shape") or layout["size"])
        position = tuple(np.indices(values.shape) // np.reshape(block, (-1,) + (1,) * values.ndim))
        if operand.block_zero_points is not None:
            values -= operand.block_zero_points[position]
        return values * operand.block_scales.astype(np.float64)[position]
    if tensor.scale is None:
        return values
    along = [-1 if axis == tensor.channel_axis else 1 for axis in range(values.ndim)]
    return (values - np.reshape(tensor.zero_point, along)) * np.reshape(tensor.scale, along)


def bias(draw, type_name, source, kernel, units):
    """Return a constant of about -1 to 1, with the scale that the format gives an integer bias."""
    if type_name is None:
        return None
    values = draw.random.uniform(-1, 1, units)
    if "float" in type_name:
        return constant(values, type_name)
    scale = source.tensor.scale * (0.01 if kernel.tensor.scale is None else kernel.tensor.scale)
    return constant(np.clip(values / scale, -(2**30), 2**30).round(), type_name, scale=scale)


def result_for(kind, shape, peak):
    """Return a result whose quantised range reaches about `peak`."""
    usual = result(kind, shape)
    return usual.changed(scale=usual.tensor.scale * peak / 4) if usual.tensor.scale else usual


def stored_as(output, reals):
    """Return what an output should hold for these numbers."""
    tensor = output.tensor
    if tensor.scale is None:
        return reals.astype(tensor.type)
    limits = ml_dtypes.iinfo(tensor.type)
    steps = np.round(reals / tensor.scale) + tensor.zero_point
    return np.clip(steps, limits.min, limits.max).astype(tensor.type)


def _block_shape(shape, block):
    return [1] * (len(shape) - 1) + [block] if isinstance(block, int) else list(block)
