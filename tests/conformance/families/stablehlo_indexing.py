"""StableHLO's gather and scatter."""

from typing import NamedTuple

from conformance import bodies, stablehlo_spec
from conformance.case import cases, one_op
from conformance.operands import KINDS, fed

INDEX_KINDS = ("int8", "int16", "int64", "uint8", "uint16", "uint32", "uint64")


class Layout(NamedTuple):
    window_axes: list[int]
    dropped_axes: list[int]
    indexed_axes: list[int]
    vector_axis: int


ROWS = Layout([1], [0], [0], 1)
WINDOWS = Layout([1], [], [0], 1)

# Each has the shapes of the operand and the indices, the layout, and the window's sizes.
ARRANGEMENTS = {
    "single values": ((4, 5), (3, 2, 2), Layout([], [0, 1], [0, 1], 2), [1, 1]),
    "columns": ((3, 5), (4, 1), Layout([0], [1], [1], 1), [3, 1]),
    "no vector axis": ((5, 3), (2, 3), Layout([2], [0], [0], 2), [1, 3]),
    "a scalar index": ((5, 3), (), Layout([0], [0], [0], 0), [1, 3]),
    "vectors first": ((5, 4, 3), (2, 3), Layout([1, 2], [0], [1, 0], 0), [1, 2, 3]),
    "mixed axes": ((4, 5, 3), (2, 2, 3), Layout([0, 2], [1], [1, 0], 1), [2, 1, 2]),
    "rank 7": ((2, 1, 4, 2, 1, 3, 2), (3, 1), Layout([0, 1, 3, 4, 5, 6], [2], [2], 1), None),
    "no indices": ((5, 3), (0, 1), ROWS, [1, 3]),
    "empty windows": ((5, 0), (2, 1), ROWS, [1, 0]),
}
FAR_INDICES = {
    "just outside": fed([[-1], [4], [5], [1]]),
    "far outside": fed([[-(2**31)], [2**31 - 1], [2]]),
    "outside an int32": fed([[-(2**63)], [2**63 - 1], [2**32 + 1], [2]], "int64"),
}
FAULTS = {
    "the vector axis is missing": Layout([1], [0], [0], 3),
    "an indexed axis is missing": Layout([1], [0], [2], 1),
    "the vectors are too short": Layout([1], [0], [0, 1], 1),
    "a window's axis is missing": Layout([2], [0], [0], 1),
    "a dropped axis is negative": Layout([1], [-1], [0], 1),
}


def arrangements(draw):
    for name, (shape, index_shape, layout, sizes) in ARRANGEMENTS.items():
        sizes = sizes or [1 if axis in layout.dropped_axes else n for axis, n in enumerate(shape)]
        yield name, draw("float32", shape), draw("int32", index_shape, 0, 2), layout, sizes


@cases("STABLEHLO_GATHER")
def gathers(op, draw):
    def node(name, operand, indices, layout, sizes, shape):
        fields = ("OffsetDims", "CollapsedSliceDims", "StartIndexMap", "IndexVectorDim")
        options = dict(zip(fields, layout, strict=True), SliceSizes=sizes)
        outputs = [operand.like(shape)]
        return one_op(op, name, [operand, indices], outputs, StablehloGatherOptions=options)

    def gather(name, operand, indices, layout, sizes):
        expected = stablehlo_spec.gather(operand.values, indices.values, *layout, sizes)
        return node(name, operand, indices, layout, sizes, expected.shape).but(expected=[expected])

    for kind in KINDS:
        yield gather(kind, draw(kind, (5, 3)), fed([[4], [0], [2], [4]]), ROWS, [1, 3])
    table = draw("float32", (5, 3))
    for kind in INDEX_KINDS:
        yield gather(f"{kind} indices", table, fed([[3], [1]], kind), ROWS, [1, 3])
    for arrangement in arrangements(draw):
        yield gather(*arrangement)
    for name, indices in FAR_INDICES.items():
        yield gather(name, draw("float32", (5,)), indices, WINDOWS, [2])
    yield gather("constants", table.constant(), fed([[3], [1]]), ROWS, [1, 2])

    faults = {fault: (layout, [1, 3]) for fault, layout in FAULTS.items()}
    faults |= {"a slice is too long": (ROWS, [1, 4]), "a collapsed slice is empty": (ROWS, [0, 3])}
    for fault, (layout, sizes) in faults.items():
        yield node(fault, table, fed([[3], [1]]), layout, sizes, (2, 3)).but(invalid=fault)


@cases("STABLEHLO_SCATTER")
def scatters(op, draw):
    def node(name, inputs, layout, body, subgraph=1):
        fields = ("UpdateWindowDims", "InsertedWindowDims", "ScatterDimsToOperandDims")
        options = dict(zip((*fields, "IndexVectorDim"), layout, strict=True))
        options["UpdateComputationSubgraphIndex"] = subgraph
        outputs, graphs = [inputs[0].like()], [body.graph]
        return one_op(op, name, inputs, outputs, subgraphs=graphs, StablehloScatterOptions=options)

    def scatter(name, inputs, layout, body):
        expected = stablehlo_spec.scatter(*(each.values for each in inputs), body.combine, *layout)
        return node(f"{name}, {body.name}", inputs, layout, body).but(expected=[expected])

    def rows(kind, index_kind="int32"):
        return [draw(kind, (5, 3)), fed([[4], [0], [2], [4]], index_kind), draw(kind, (4, 3))]

    for kind in KINDS:
        inputs = rows(kind)
        yield scatter(kind, inputs, ROWS, bodies.returning(1, inputs[0])).but(exact=True)
    for kind, name in [
        *((kind, "STABLEHLO_ADD") for kind in ("float16", "float64", "int8", "uint64", "bool")),
        *(("float32", f"STABLEHLO_{name}") for name in ("MULTIPLY", "MINIMUM", "MAXIMUM")),
        *(("float32", name) for name in ("ADD", "MUL", "MINIMUM", "MAXIMUM")),
        ("int32", "STABLEHLO_AND"),
        ("qint8", "STABLEHLO_MAXIMUM"),
        ("bool", "LOGICAL_OR"),
    ]:
        inputs = rows(kind)
        yield scatter(kind, inputs, ROWS, bodies.performing(name, inputs[0]))

    inputs = rows("float32")
    add = bodies.performing("STABLEHLO_ADD", inputs[0])
    for body in (bodies.returning(0, inputs[0]), *bodies.unusual(inputs[0])):
        yield scatter("float32", inputs, ROWS, body)
    for kind in ("int64", "uint32"):
        yield scatter(f"{kind} indices", rows("float32", kind), ROWS, add)
    for name, operand, indices, layout, sizes in arrangements(draw):
        shape = stablehlo_spec.gather(operand.values, indices.values, *layout, sizes).shape
        yield scatter(name, [operand, indices, draw("float32", shape)], layout, add)
    for name, indices in FAR_INDICES.items():
        updates = draw("float32", (indices.shape[0], 2))
        yield scatter(name, [draw("float32", (5,)), indices, updates], WINDOWS, add)

    faults = {fault: (inputs, layout, add) for fault, layout in FAULTS.items()}
    faults["an update is missing"] = ([*inputs[:2], draw("float32", (3, 3))], ROWS, add)
    faults["the body is missing"] = (inputs, ROWS, add, 2)
    faults["the body has another type"] = (inputs, ROWS, bodies.returning(1, fed([1], "int8")))
    for fault, arguments in faults.items():
        yield node(fault, *arguments).but(invalid=fault)
