"""Ops that change a tensor's type."""

from itertools import product

import numpy as np

from conformance.case import Case, Version, cases, one_op, place
from conformance.operands import KINDS, SIGNED, TYPES, UNSIGNED, fed, result
from model_writer import Graph, Tensor

PACKED = ("int2", "int4", "uint4")
FLOAT8 = ("float8_e4m3fn", "float8_e5m2")
BEYOND_THE_REFERENCE = (*FLOAT8, "uint64", "complex128")
NUMBERS = [name for name in TYPES if name != "string"]
# The reference casts to each of these, from each of them and from the packed types.
TARGETS = [name for name in NUMBERS if name not in PACKED + BEYOND_THE_REFERENCE]
VERSIONS = {
    "uint32": Version(2, "uint32"),
    "int8": Version(3, "int8"),
    "uint16": Version(4, "uint16"),
    "float16": Version(5, "float16"),
    "float64": Version(5, "float64"),
    "int4": Version(6, "int4"),
    "bfloat16": Version(7, "bfloat16"),
    "int2": Version(8, "int2"),
    "uint4": Version(8, "uint4"),
}
EDGES = [-np.inf, -1e19, -3e9, -300, -8.5, -0.6, 0, 0.6, 2.5, 15.5, 300, 7e4, 3e9, 1e19, np.nan]


def version_of(*type_names):
    return max((VERSIONS[name] for name in type_names if name in VERSIONS), default=None)


def cast(name, source, target):
    version = version_of(source.tensor.type, target)
    return one_op("CAST", name, [source], [result(target, source.shape)], version).but(exact=True)


def cast_to_each(name, source, targets):
    """Make one model with a node for each target, so that every pair of types stays cheap."""
    graph = Graph()
    index = place(graph, source)
    outputs = []
    for target in targets:
        number = (version_of(source.tensor.type, target) or Version(1, "")).number
        outputs.append(graph.op("CAST", [index], Tensor(target, source.shape, target), number))
    graph.outputs = outputs
    return Case("CAST", name, [graph], [[source.values]] * 2, exact=True)


@cases("CAST")
def types(op, draw):
    for kind in KINDS:
        source = draw(kind, (3, 7))
        if kind in BEYOND_THE_REFERENCE:
            expected = [source.values.real.astype("float32")]
            yield cast(f"{kind} to float32", source, "float32").but(expected=expected)
        else:
            yield cast(f"{kind} to float32", source, "float32")
    for kind in (*TARGETS, *PACKED):
        yield cast_to_each(f"{kind} to every type", draw(kind, (3, 7)), TARGETS)
    yield cast("float32 to string", draw("float32", (3,)), "string")


@cases("CAST")
def out_of_range(op, draw):
    integers = [name for name in TARGETS if name in SIGNED + UNSIGNED]
    with np.errstate(over="ignore"):
        for kind in ("float32", "float16", "bfloat16", "float64", "complex64"):
            yield cast_to_each(f"edges of {kind}", fed(EDGES, kind), [*integers, "bool"])
    yield cast_to_each("large int64", draw("int64", (37,), -(2**62), 2**62), TARGETS)
    for target in PACKED:
        yield cast(f"edges of float32 to {target}", fed(EDGES, "float32"), target)


@cases("CAST")
def newer_types(op, draw):
    for kind in FLOAT8:
        every_value = np.arange(256, dtype="uint8").view(kind)
        widened = every_value.astype("float32")
        yield cast(f"every {kind}", fed(every_value), "float32").but(expected=[widened])
        with np.errstate(invalid="ignore"):
            ties = (widened[:-1] + widened[1:]) / 2
            source = fed(np.concatenate([widened, ties, ties * 1.01, EDGES]), "float32")
            yield cast(f"float32 to {kind}", source, kind).but(
                expected=[source.values.astype(kind)]
            )
    for kind, target in [("int64", "uint64"), ("complex64", "complex128"), ("int8", "int4")]:
        source = draw(kind, (3, 7))
        expected = [source.values.astype(target)]
        yield cast(f"{kind} to {target}", source, target).but(expected=expected)


@cases("CAST")
def shapes(op, draw):
    pairs = [("float32", "int32"), ("int4", "float32"), ("float32", "int2")]
    for (kind, target), shape in product(pairs, [(1,), (3, 1, 1, 7, 1, 29), (0, 3)]):
        yield cast(f"{kind} {shape} to {target}", draw(kind, shape), target)
    for kind in ("int4", "bfloat16"):
        yield cast(f"constant {kind}", draw(kind, (5, 61)).constant(), "float32")


@cases("BITCAST")
def reinterpreted(op, draw):
    def bitcast(name, source, target, shape):
        return one_op(op, name, [source], [result(target, shape)])

    for kind in TYPES:
        source = draw(kind, (2, 3))
        size = source.values.itemsize
        case = bitcast(f"{kind} to uint8", source, "uint8", (2, 3, size) if size > 1 else (2, 3))
        yield (
            case.but(undefined="it leaves half of the output unwritten") if kind in PACKED else case
        )
    for kind, target in [("int32", "float32"), ("uint16", "bfloat16"), ("float32", "uint32")]:
        yield bitcast(f"{kind} to {target}", draw(kind, (2, 3), 1), target, (2, 3))
    for shape in [(4,), (2, 1, 2, 1, 3, 4), (0, 4)]:
        yield bitcast(f"int8 {shape} to int32", draw("int8", shape), "int32", shape[:-1])
    for shape in [(), (2, 3)]:
        case = bitcast(f"int8 {shape} to int32", draw("int8", shape), "int32", shape[:-1])
        yield case.but(invalid="the last axis is not as long as an int32")
