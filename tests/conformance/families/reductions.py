"""Ops that reduce or accumulate along axes."""

from itertools import product

import numpy as np

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, QUANTIZED, constant, fed, result

INT8, INT16 = Version(2, "int8"), Version(3, "int16")
VERSIONS = {
    "MEAN": {"qint8": INT8, "qint16": INT16},
    "SUM": {"qint8": INT8},
    "REDUCE_MAX": {"qint8": INT8, "qint16": INT16},
    "REDUCE_MIN": {"qint8": INT8, "qint16": INT16},
    "REDUCE_PROD": dict.fromkeys(("qint8", "qint16"), Version(2, "int8 and int16")),
    "REDUCE_ANY": {},
    "REDUCE_ALL": {},
}
NARROW_INTEGERS = ("int8", "uint8", "int16")
SHAPES_AND_AXES = [
    ((2, 5, 3, 7), [1, 2]),
    ((2, 5, 3, 7), [-1]),
    ((3, 1, 17), [0, 2, 0]),
    ((2, 3, 1, 2, 3, 2), [0, 3, 5]),
    ((2, 1, 2, 1, 2, 3, 2, 2), [1, 4, 7]),
    ((5, 3), [0, 1]),
    ((5, 3), []),
    ((5, 1), [1]),
    ((2, 1, 2, 1, 2, 2, 3), [0, 1, 2, 3, 4, 5]),
    ((), []),
    ((0, 3), [1]),
    ((3, 0), [1]),
]


def reduction(op, name, source, axes, keep=False, constant_axes=True, **quantization):
    shape = np.zeros(source.shape).sum(tuple(set(axes)), keepdims=keep).shape
    kind = source.tensor.type if source.tensor.scale is None else f"q{source.tensor.type}"
    inputs = [source, fed(axes).constant(constant_axes)]
    outputs = [source.like(shape).changed(**quantization)]
    version = VERSIONS[op].get(kind)
    return one_op(op, name, inputs, outputs, version, ReducerOptions={"KeepDims": keep})


def with_identity(case):
    """A sum of nothing is 0, and a product is 1. Quantised, the reference writes neither."""
    output, identity = case.outputs[0], {"SUM": 0, "REDUCE_PROD": 1}.get(case.op)
    if case.calls[0][0].size or output.scale is None or identity is None:
        return case
    stored = round(identity / output.scale) + output.zero_point
    return case.but(expected=[np.full(output.shape, stored, output.type)])


@cases(*VERSIONS)
def reduced_types(op, draw):
    for kind in KINDS:
        source = draw(kind, (2, 3, 5))
        case = reduction(op, kind, source, [1])
        if op == "SUM" and kind in NARROW_INTEGERS:
            case = case.but(expected=[source.values.sum(1, dtype=kind)])
        if op == "MEAN" and kind in NARROW_INTEGERS:
            case = case.but(undefined="it divides by a scale of 0")
        yield case


@cases(*VERSIONS)
def reduced_shapes(op, draw):
    kinds = ["bool"] if op in ("REDUCE_ANY", "REDUCE_ALL") else ["float32", "qint8"]
    if op == "SUM":
        kinds.append("qint16")
    for kind, (shape, axes) in product(kinds, SHAPES_AND_AXES):
        if op == "REDUCE_PROD" and kind == "qint8" and len(axes) > 1:
            continue  # A long product only saturates.
        source, name = draw(kind, shape), f"{kind} {shape} over {axes}"
        yield with_identity(reduction(op, f"{name}, kept", source, axes, keep=True))
        yield with_identity(reduction(op, f"{name}, fed axes", source, axes, constant_axes=False))
    source = draw(kinds[0], (2, 3))
    yield reduction(op, "constant input", source.constant(), [0])
    for kind, keep in product(kinds, (False, True)):
        source, name = draw(kind, (2, 3)), f"{kind}, axis 2 of 2{', kept' if keep else ''}"
        inputs, options = [source, fed([2]).constant(keep)], {"KeepDims": keep}
        bad_axis = one_op(op, name, inputs, [source.like()], ReducerOptions=options)
        yield bad_axis.but(invalid="the axis is out of range")


@cases("MEAN", "SUM")
def rescaled(op, draw):
    for kind, axes in product(QUANTIZED, ([1, 2], [3])):
        source = draw(kind, (2, 5, 3, 19))
        scale = source.tensor.scale * (0.4 if op == "MEAN" else 5)
        yield reduction(op, f"{kind} over {axes}, rescaled", source, axes, True, scale=scale)


@cases("MEAN", "SUM")
def over_images(op, draw):
    """XNNPACK takes some of these, and the tree has special code for others."""
    choices = ([1, 2], [2, 1], [2], [-2, -3], [1, 1], [2, 3])
    for kind, axes, keep in product(("float32", *QUANTIZED[:2]), choices, (False, True)):
        name = f"{kind} image over {axes}{', kept' if keep else ''}"
        yield reduction(op, name, draw(kind, (2, 4, 3, 17)), axes, keep)


@cases("MEAN", "SUM", "REDUCE_MAX")
def resized_between_calls(op, draw):
    for kind in ("float32", "qint8", "qint16"):
        first, second = draw(kind, (1, 2, 3, 4)), draw(kind, (2, 5, 2, 7))
        case = reduction(op, f"{kind}, resized", first, [1, 2])
        yield case.but(calls=[[first.values], [second.values]])


@cases("ARG_MAX", "ARG_MIN")
def positions(op, draw):
    table = "ArgMaxOptions" if op == "ARG_MAX" else "ArgMinOptions"

    def position(name, source, axis, index_type="int32", version=None):
        shape = np.delete(source.shape, axis.values.item())
        options = {table: {"OutputType": {"int32": 2, "int64": 4}[index_type]}}
        return one_op(op, name, [source, axis], [result(index_type, shape)], version, **options)

    versions = {"qint8": INT8, "bool": Version(3, "bool")}
    for kind in KINDS:
        yield position(kind, draw(kind, (2, 5, 3)), constant([1]), version=versions.get(kind))
    for kind, shape in product(("float32", *QUANTIZED[:2]), [(37,), (3, 67), (2, 1, 2, 3, 2, 5)]):
        yield position(f"{kind} {shape}", draw(kind, shape), fed(-1, "int64"), "int64")
    yield position("ties", draw("int32", (4, 40), 0, 2), constant([1]))
    yield position("NaN", fed([[1, np.nan, 3, 0], [np.nan, 1, 3, 0]], "float32"), constant([1]))
    yield position("empty", draw("float32", (0, 3)), constant([1]))
    empty_axis = position("along an empty axis", draw("float32", (3, 0)), constant([1]))
    yield empty_axis.but(invalid="there is no position")


@cases("CUMSUM")
def running_sums(op, draw):
    for kind in KINDS:
        source = draw(kind, (2, 5, 3))
        yield one_op(op, kind, [source, constant(1)], [source.like()], CumsumOptions={})
    for shape, exclusive, reverse in product(
        [(7,), (2, 1, 3, 2, 2, 3), (0, 2), (2, 0)], (0, 1), (0, 1)
    ):
        source, options = draw("float32", shape), {"Exclusive": exclusive, "Reverse": reverse}
        name = f"{shape} {options}"
        yield one_op(op, name, [source, fed(-1)], [source.like()], CumsumOptions=options)
