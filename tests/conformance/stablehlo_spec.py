"""StableHLO's ops in NumPy, one element at a time, as its specification defines them.

The reference departs from the specification in places, so cases take `expected` from here.
"""

import numpy as np


def _start(indices, batch_index, vector_axis, operand_axes, rank):
    """Return the place in the operand that one vector of indices names."""
    if vector_axis == indices.ndim:
        indices = indices[..., None]
    vector = np.moveaxis(indices, vector_axis, -1)[tuple(batch_index)]
    start = [0] * rank
    for axis, value in zip(operand_axes, vector, strict=True):
        start[axis] = int(value)
    return start


def _split(index, window_axes, dropped_axes):
    """Return the batch's part of an index, and the window's with a zero for each dropped axis."""
    batch = [value for axis, value in enumerate(index) if axis not in window_axes]
    window = [index[axis] for axis in window_axes]
    for axis in dropped_axes:
        window.insert(axis, 0)
    return batch, window


def gather(operand, indices, offset_axes, collapsed, operand_axes, vector_axis, sizes):
    shape = [size for axis, size in enumerate(indices.shape) if axis != vector_axis]
    kept = [size for axis, size in enumerate(sizes) if axis not in collapsed]
    for axis, size in zip(offset_axes, kept, strict=True):
        shape.insert(axis, size)
    output = np.empty(shape, operand.dtype)
    for index in np.ndindex(*shape):
        batch, window = _split(index, offset_axes, collapsed)
        start = _start(indices, batch, vector_axis, operand_axes, operand.ndim)
        bounds = zip(start, operand.shape, sizes, strict=True)
        clamped = [min(max(first, 0), whole - size) for first, whole, size in bounds]
        output[index] = operand[tuple(map(sum, zip(clamped, window, strict=True)))]
    return output


def scatter(operand, indices, updates, combine, window_axes, inserted, operand_axes, vector_axis):
    output = operand.copy()
    for index in np.ndindex(*updates.shape):
        batch, window = _split(index, window_axes, inserted)
        start = _start(indices, batch, vector_axis, operand_axes, operand.ndim)
        place = tuple(map(sum, zip(start, window, strict=True)))
        if all(0 <= at < size for at, size in zip(place, operand.shape, strict=True)):
            output[place] = combine(output[place], updates[index])
    return output


def pad(operand, value, low, high, interior):
    axes = zip(operand.shape, low, high, interior, strict=True)
    shape = [before + size + max(size - 1, 0) * gap + after for size, before, after, gap in axes]
    output = np.full([max(size, 0) for size in shape], value, operand.dtype)
    for index in np.ndindex(*operand.shape):
        steps = zip(index, low, interior, strict=True)
        place = tuple(before + at * (gap + 1) for at, before, gap in steps)
        if all(0 <= at < size for at, size in zip(place, shape, strict=True)):
            output[place] = operand[index]
    return output


def reduce_window(operand, initial, combine, window, strides, dilations):
    """The operand is already padded."""
    axes = zip(operand.shape, window, strides, dilations, strict=True)
    shape = [max((size - (taps - 1) * gap - 1) // step + 1, 0) for size, taps, step, gap in axes]
    output = np.full(shape, initial, operand.dtype)
    for index in np.ndindex(*shape):
        for tap in np.ndindex(*window):
            steps = zip(index, strides, tap, dilations, strict=True)
            place = tuple(at * step + within * gap for at, step, within, gap in steps)
            output[index] = combine(output[index], operand[place])
    return output
