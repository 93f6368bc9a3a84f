"""What the families of ops that only move data share. NumPy gives the outputs of all of them.

Today's converter shows what most versions added, by the number that it gives each node. It never
writes the last versions of some ops. Their cases take them to be for float8, the newest types in
the schema, and the last of BROADCAST_TO to be for ranks past 8, which the reference runs.
"""

import numpy as np

from conformance.case import Version, one_op
from conformance.operands import fed

BOTH_KERNELS = ("float32", "float16")
"""For most of these ops the tree's kernel takes the first type, and ours takes the second."""


def moved(op, name, inputs, source, *expected, version=None, **options):
    """Make a case whose outputs have the type and quantisation of `source`."""
    expected = [np.asarray(values, source.values.dtype) for values in expected]
    outputs = [source.like(values.shape) for values in expected]
    return one_op(op, name, inputs, outputs, version, **options).but(expected=expected)


def refused(case, reason, position=None, values=None):
    """Spoil a case. Its fed input at `position` gets other values, of the same type."""
    call = list(case.calls[0])
    if position is not None:
        call[position] = np.array(values, call[position].dtype)
    return case.but(name=f"{case.name}, {reason}", calls=[call], expected=None, invalid=reason)


def resized(case, other):
    """Make a case that is called with the inputs of another as well, which have other shapes."""
    return case.but(
        name=f"{case.name}, resized", calls=[case.calls[0], other.calls[0]], expected=None
    )


def integers(values, kind="int32", is_fed=False):
    """Return sizes, axes or indices. An empty tensor cannot be a constant, so it is fed."""
    operand = fed(values, kind)
    return operand.constant(not is_fed and operand.values.size > 0)


def added_by(**numbers):
    """Map each kind to the version that added it."""
    return {kind: Version(number, kind.removeprefix("q")) for kind, number in numbers.items()}


def zero_of(source):
    """Return the stored value that stands for zero."""
    if source.tensor.type == "string":
        return np.array(b"", object)
    return np.array(source.tensor.zero_point).astype(source.values.dtype)


def per_channel(draw, kind, shape, axis):
    scales = np.linspace(0.1, 0.5, shape[axis])
    return draw(kind, shape, scale=scales, channel_axis=axis)
