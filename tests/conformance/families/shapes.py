"""Ops that report a tensor's shape, or give the same values another one."""

import numpy as np
import tflite

from conformance.case import Version, cases
from conformance.families.moving import integers, moved, per_channel, refused
from conformance.operands import KINDS, fed

ODD_SHAPES = [(), (2, 0), (2, 1, 2, 3, 1, 2, 3)]


@cases("SHAPE", "RANK")
def measured(op, draw):
    def measure(name, source, size_type="int32"):
        answer = fed(source.shape if op == "SHAPE" else len(source.shape), size_type)
        out_type = getattr(tflite.TensorType, size_type.upper())
        options = {"ShapeOptions": {"OutType": out_type}} if op == "SHAPE" else {}
        return moved(op, name, [source], answer, answer.values, **options)

    for kind in KINDS:
        yield measure(kind, draw(kind, (3, 5)))
    for shape in ODD_SHAPES:
        yield measure(f"{shape}", draw("float32", shape))
    if op == "SHAPE":
        yield measure("as int64", draw("float32", (3, 5)), "int64")


@cases("BROADCAST_ARGS")
def common_shape(op, draw):
    def combine(name, first, second, kind="int32", is_fed=True):
        inputs = [integers(first, kind, is_fed), integers(second, kind, is_fed)]
        return moved(op, name, inputs, inputs[0], np.broadcast_shapes(first, second))

    for kind in ("int16", "int32", "int64", "uint32", "float32"):
        yield combine(kind, (2, 1, 3), (4, 1), kind)
    for first, second in [((), ()), ((), (2, 3)), ((1, 0), (3, 1)), ((2, 1) * 4, (1, 3))]:
        yield combine(f"{first} with {second}", first, second, is_fed=False)
    yield refused(combine("int32", (2,), (2,)), "the shapes do not fit", 1, [3])


@cases("RESHAPE")
def reshaped(op, draw):
    def reshape(name, source, shape, is_fed=False):
        inputs = [source, integers(shape, is_fed=is_fed)]
        return moved(op, name, inputs, source, source.values.reshape(shape))

    for kind in KINDS:
        yield reshape(kind, draw(kind, (3, 5)), [5, 1, 3])
    for before, after in [
        ((1, 1), ()),
        ((), (1, -1)),
        ((2, 0), (-1, 3)),
        ((4, 3), (2, *[1] * 7, -1)),
    ]:
        yield reshape(f"{before} to {after}", draw("float32", before), after)
    source = draw("float32", (4, 3))
    yield reshape("a constant", source.constant(), [2, 6])
    yield reshape("scales by row", per_channel(draw, "int8", (2, 6), 0).constant(), [2, 3, 2])
    expected = source.values.reshape(2, 6)
    options = {"ReshapeOptions": {"NewShape": [2, -1]}}
    yield moved(op, "the shape as an option", [source], source, expected, **options)
    # The shape in the options counts unless the operand is a vector of int32.
    inputs = [source, integers([2, 6], "int64")]
    yield moved(op, "an int64 shape and the option", inputs, source, expected, **options)
    case = reshape("a fed shape", source, [-1, 2], is_fed=True)
    yield case
    for shape in ([5, 2], [-1, -1], [-2, -6]):
        yield refused(case, f"{shape} does not fit", 1, shape)


@cases("EXPAND_DIMS")
def expanded(op, draw):
    def expand(name, source, axis, index_type="int32", is_fed=False):
        inputs = [source, integers(axis, index_type, is_fed)]
        return moved(op, name, inputs, source, np.expand_dims(source.values, axis))

    for kind in KINDS:
        yield expand(kind, draw(kind, (3, 5)), 1)
    for shape in ODD_SHAPES:
        yield expand(f"{shape}", draw("float32", shape), [-1], "int64")
    case = expand("a fed axis", draw("float32", (3, 5)), -3, is_fed=True)
    yield case
    yield refused(case, "there is no such axis", 1, 3)


@cases("SQUEEZE")
def squeezed(op, draw):
    def squeeze(name, source, axes=(), version=None):
        expected = source.values.squeeze(axes or None)
        options = {"SqueezeOptions": {"SqueezeDims": axes}}
        return moved(op, name, [source], source, expected, version=version, **options)

    for kind in KINDS:
        version = Version(2, "string") if kind == "string" else None
        yield squeeze(kind, draw(kind, (1, 3, 1, 5)), version=version)
    for shape in [*ODD_SHAPES, (1, 1), (1, 2, *[1] * 7)]:
        yield squeeze(f"{shape}", draw("float32", shape))
    case = squeeze("some axes", draw("float32", (1, 3, 1, 1)), (0, -1))
    yield case
    yield refused(case, "an axis is longer than 1", 0, np.zeros((2, 3, 1, 1)))
