"""Ops that read or write the places that a tensor of indices names."""

from itertools import product

import numpy as np

from conformance.case import Case, Version, cases, place
from conformance.families.moving import (
    BOTH_KERNELS,
    added_by,
    integers,
    moved,
    per_channel,
    refused,
    resized,
)
from conformance.operands import KINDS, fed
from model_writer import Graph


def _taken(values, indices, axis, batch_axes):
    if batch_axes == 0:
        return np.take(values, indices, axis)
    pairs = zip(values, indices, strict=True)
    return np.stack([_taken(*pair, axis - 1, batch_axes - 1) for pair in pairs])


@cases("GATHER")
def gathered(op, draw):
    def gather(name, source, index_shape, axis=0, batch_axes=0, index_type="int32", version=None):
        indices = draw(index_type, index_shape, 0, source.shape[axis] - 1)
        batch_rank = batch_axes + len(index_shape) * (batch_axes < 0)
        expected = _taken(source.values, indices.values, axis % len(source.shape), batch_rank)
        options = {"GatherOptions": {"Axis": axis, "BatchDims": batch_axes}}
        return moved(op, name, [source, indices], source, expected, version=version, **options)

    versions = added_by(qint8=2, bool=3, qint16=4, int4=7, float8_e4m3fn=8)
    for kind in KINDS:
        source = draw(kind, (5,) if kind == "string" else (5, 4))
        yield gather(kind, source, (2, 3), version=versions.get(kind))
    for kind in BOTH_KERNELS:
        source = draw(kind, (2, 3, 4, 3))
        version = Version(5, "batch dimensions") if kind == "float32" else None
        yield gather(f"{kind}, batches", source, (2, 5), 2, 1, "int64", version)
        yield gather(f"{kind}, negative axes", source, (2, 3, 2), -1, -1)
        version = Version(6, "int16 indices") if kind == "float32" else None
        yield gather(f"{kind}, one int16 index", source, (), 1, 0, "int16", version)
        yield gather(f"{kind}, no indices", source, (0,), 1)
        yield gather(f"{kind}, empty rows", draw(kind, (3, 0)), (2,))
        yield gather(f"{kind}, rank 8", draw(kind, (2, 1, 2, 3, 1, 2, 3)), (2, 2), 3)
        for index in (-1, 4, 2**32):
            case = gather(kind, source, (1,), 2, 0, "int64")
            yield refused(case, f"{index} is out of range", 1, [index])
        case = gather(f"{kind}, batches", draw(kind, (2, 3)), (2, 1), 1, 1)
        yield refused(case, "an index runs into the next batch", 1, [[3], [0]])
        yield resized(case, gather("", draw(kind, (3, 7)), (3, 4), 1, 1))
    case = gather("strings", draw("string", (3, 2)), (4,))
    yield refused(case, "they are not a vector")
    yield gather("odd rows of int4", draw("int4", (5, 3), scale=0.5).constant(), (7,))
    yield gather("columns of int4", draw("int4", (3, 6), scale=0.5).constant(), (3,), 1)
    yield gather("scales by column", per_channel(draw, "int8", (5, 3), 1).constant(), (4,))


@cases("GATHER_ND")
def gathered_by_coordinates(op, draw):
    def gather(name, source, places, depth, index_type="int32", version=None):
        highest = np.maximum(np.array(source.shape[:depth], int), 1)
        indices = draw.random.integers(0, highest, (*places, depth))
        picked = source.values[tuple(np.moveaxis(indices, -1, 0))]
        expected = np.broadcast_to(
            np.asarray(picked, source.values.dtype), (*places, *source.shape[depth:])
        )
        inputs = [source, fed(indices, index_type)]
        return moved(op, name, inputs, source, expected, version=version)

    versions = added_by(string=2, qint16=3, bool=5, float8_e4m3fn=6)
    for kind in KINDS:
        yield gather(kind, draw(kind, (3, 4, 3)), (5,), 2, version=versions.get(kind))
    for kind in ("float32", "bool"):
        source = draw(kind, (2, 3, 4))
        version = Version(4, "int16 indices") if kind == "float32" else None
        yield gather(f"{kind}, int16 indices", source, (2, 3), 3, "int16", version)
        yield gather(f"{kind}, one int64 place", source, (), 1, "int64")
        yield gather(f"{kind}, no places", source, (0,), 2)
        yield gather(f"{kind}, no coordinates", source, (2,), 0)
        yield gather(f"{kind}, empty rows", draw(kind, (3, 0)), (2,), 1)
        yield gather(f"{kind}, no rows", draw(kind, (0, 3)), (0,), 1)
        yield gather(f"{kind}, rank 7", draw(kind, (2, 1, 2, 3, 1, 2, 3)), (2, 2), 2)
        for spot in ([0, -1], [2, 0], [0, 3]):
            yield refused(gather(kind, source, (), 2), f"{spot} is out of range", 1, spot)


@cases("SCATTER_ND")
def scattered(op, draw):
    def scatter(name, kind, shape, indices, index_type="int32", is_fed=False):
        indices = fed(indices, index_type)
        updates = draw(kind, (*indices.shape[:-1], *shape[indices.shape[-1] :]), -9, 9)
        expected = np.full(shape, b"" if kind == "string" else 0, updates.values.dtype)
        for spot in np.ndindex(indices.shape[:-1]):
            expected[tuple(indices.values[spot])] += updates.values[spot]
        inputs = [indices, updates, integers(shape, index_type, is_fed)]
        return moved(op, name, inputs, updates, expected)

    for kind in KINDS:
        yield scatter(kind, kind, (4, 3), [[2], [0]])
    for kind in ("float32", "int32", "bool"):
        yield scatter(f"{kind}, a place twice", kind, (2, 3), [[1, 2], [0, 0], [1, 2]])
    yield scatter("a fed shape", "float32", (2, 3, 2), [[[1, 2]], [[0, 1]]], is_fed=True)
    yield scatter("int64 indices", "float32", (4, 3), [[2], [0]], "int64")
    yield scatter("rank 7", "float32", (2, 1, 2, 3, 1, 2, 3), [[1, 0, 1]])
    yield scatter("no places", "float32", (4, 3), np.zeros((0, 1)))
    yield scatter("empty rows", "float32", (4, 0), [[1]])
    yield scatter("no rows", "float32", (0, 3), np.zeros((0, 1)))
    for spot in ([1, -1], [4, 0], [0, 3]):
        case = scatter("float32", "float32", (4, 3), [[2, 0]])
        yield refused(case, f"{spot} is out of range", 0, [spot])


@cases("DYNAMIC_UPDATE_SLICE")
def updated(op, draw):
    def update(name, kind, shape, update_shape, starts, index_type="int32", version=None):
        source, patch = draw(kind, shape), draw(kind, update_shape)
        expected = source.values.copy()
        corner = np.clip(starts, 0, np.subtract(shape, update_shape)).astype(int)
        expected[tuple(map(slice, corner, corner + update_shape))] = patch.values
        inputs = [source, patch, fed(starts, index_type)]
        return moved(op, name, inputs, source, expected, version=version)

    versions = added_by(float16=3, qint16=4, int4=5, bfloat16=6)
    for kind in KINDS:
        yield update(kind, kind, (3, 5), (2, 3), [1, 1], version=versions.get(kind))
    for index_type in ("int32", "int64"):
        version = Version(2, "int64 indices") if index_type == "int64" else None
        for name, *arguments in [
            ("a cache", (1, 2, 7, 3), (1, 2, 1, 3), [0, 0, 4, 0]),
            ("starts out of range", (4, 5), (2, 2), [-3, 9]),
            ("all of it", (2, 3), (2, 3), [1, 1]),
            ("an empty update", (2, 3), (2, 0), [0, 1]),
            ("an empty tensor", (0, 3), (0, 2), [0, 1]),
            ("a scalar", (), (), []),
            ("rank 7", (2, 1, 2, 3, 1, 2, 3), (1, 1, 2, 2, 1, 1, 2), [1, 0, 0, 1, 0, 1, 1]),
        ]:
            yield update(
                f"{index_type} indices, {name}", "float32", *arguments, index_type, version
            )
    yield update("starts past 32 bits", "float32", (4, 5), (2, 2), [2**32, -(2**32) + 1], "int64")
    yield update("int4, whole bytes", "int4", (3, 8), (2, 5), [1, 2])
    case = update("int64 indices", "float32", (2, 3), (2, 3), [0, 0], "int64")
    yield resized(case, update("", "float32", (4, 5), (1, 2), [2, 3], "int64"))
    yield refused(case, "the update is too large", 1, np.zeros((2, 4)))


@cases("DYNAMIC_UPDATE_SLICE")
def updated_in_place(op, draw):
    """The middle one of three updates reads and writes tensors that can share their memory."""
    cache, steps = draw("float16", (4, 3)), draw("float16", (3, 1, 3)).values
    graph = Graph()
    latest = place(graph, cache)
    for row, step in enumerate(steps):
        inputs = [latest, graph.constant(step), graph.constant(np.array([row, 0], np.int64))]
        latest = graph.op(op, inputs, cache.changed(name=f"y{row}").tensor, version=3)
    expected = np.concatenate([*steps, cache.values[3:]])
    yield Case(op, "three in a row", [graph], [[cache.values]] * 2, expected=[expected])


@cases("ONE_HOT")
def one_hot(op, draw):
    def encode(name, kind, indices, depth=4, axis=-1, is_fed=False):
        on, off = (draw(kind, ()), draw(kind, ()))
        if kind == "bool":
            on, off = fed(True, kind), fed(False, kind)
        is_hot = np.moveaxis(indices.values[..., None] == np.arange(depth), -1, axis)
        inputs = [indices, integers(depth, is_fed=is_fed), on.constant(), off.constant()]
        expected = np.where(is_hot, on.values, off.values)
        return moved(op, name, inputs, on, expected, OneHotOptions={"Axis": axis})

    for kind in KINDS:
        yield encode(kind, kind, draw("int32", (2, 3), -1, 4))
    for axis, index_type in product((0, 1), ("int32", "int64")):
        indices = draw(index_type, (2, 3), -1, 4)
        yield encode(f"{index_type} indices, axis {axis}", "float32", indices, 5, axis, True)
    for shape in [(), (0, 2), (2, 1, 2, 1, 2, 3)]:
        yield encode(f"{shape}", "float32", draw("int32", shape, 0, 3))
    yield encode("no depth", "float32", fed([1, 2]), 0)
    yield refused(encode("float32", "float32", fed([1]), is_fed=True), "the depth is -1", 1, -1)
