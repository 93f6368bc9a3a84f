"""Ops that make a tensor larger, with copies of its own values or with one other value."""

import numpy as np

from conformance.case import Version, cases
from conformance.families.moving import BOTH_KERNELS, added_by, integers, moved, refused, zero_of
from conformance.operands import KINDS, fed


def _padded(values, margins, filler):
    margins = np.reshape(margins, (-1, 2)).astype(int)
    padded = np.full(np.add(values.shape, margins.sum(axis=1)).astype(int), filler, values.dtype)
    padded[tuple(map(slice, margins[:, 0], margins[:, 0] + values.shape))] = values
    return padded


@cases("PAD", "PADV2")
def padded(op, draw):
    def pad(name, kind, shape, margins, index_type="int32", is_fed=False, version=None):
        source = draw(kind, shape)
        inputs = [source, integers(margins, index_type, is_fed)]
        if op == "PADV2":
            inputs.append(
                fed(True, kind) if kind == "bool" else draw(kind, ()).constant(not is_fed)
            )
        filler = inputs[2].values if op == "PADV2" else zero_of(source)
        return moved(
            op, name, inputs, source, _padded(source.values, margins, filler), version=version
        )

    versions = added_by(qint8=2, qint16=3, bool=5, float8_e4m3fn=6)
    for kind in KINDS:
        yield pad(kind, kind, (2, 3), [[1, 0], [1, 3]], version=versions.get(kind))
    for kind in ("float32", "qint8", "quint8", "qint16"):
        yield pad(f"{kind}, an image", kind, (2, 3, 2, 3), [[0, 0], [1, 2], [2, 1], [0, 0]])
    for kind in BOTH_KERNELS:
        version = Version(4, "rank 5") if kind == "float32" else None
        margins = [[0, 1], [1, 0], [0, 0], [1, 1], [0, 2]]
        yield pad(f"{kind}, rank 5", kind, (2, 1, 2, 1, 3), margins, version=version)
        yield pad(f"{kind}, an empty tensor", kind, (0, 2), [[1, 1], [0, 1]])
        yield pad(f"{kind}, a scalar", kind, (), np.zeros((0, 2)))
        case = pad(f"{kind}, fed int64 margins", kind, (3,), [[2, 1]], "int64", True)
        yield case
        for margin in (-1, 2**32):
            yield refused(case, f"a margin is {margin}", 1, [[0, margin]])
    for kind in ("float32", "qint8"):
        yield pad(f"{kind}, rank 6", kind, (2, 1, 2, 1, 1, 2), [[0, 1], [1, 0], [0, 0]] * 2)
    for index_type in ("int8", "int16", "bool"):
        yield pad(f"{index_type} margins", "float32", (3, 2), [[1, 1], [0, 1]], index_type)
    if op == "PADV2":
        source = draw("qint8", (3,))
        inputs = [source, integers([[0, 0]]), draw("qint8", (), scale=0.5)]
        yield refused(moved(op, "qint8", inputs, source, source.values), "the scales differ")


@cases("MIRROR_PAD")
def mirrored(op, draw):
    def pad(name, source, margins, mode="reflect", index_type="int32", is_fed=False, version=None):
        places = np.arange(source.values.size).reshape(source.shape)
        expected = source.values.reshape(-1)[np.pad(places, margins, mode)]
        inputs = [source, integers(margins, index_type, is_fed)]
        options = {"MirrorPadOptions": {"Mode": int(mode == "symmetric")}}
        return moved(op, name, inputs, source, expected, version=version, **options)

    versions = added_by(qint8=2, qint16=3)
    for kind in KINDS:
        yield pad(kind, draw(kind, (2, 3)), [[1, 0], [2, 1]], version=versions.get(kind))
    for kind in BOTH_KERNELS:
        source = draw(kind, (2, 3))
        yield pad(f"{kind}, symmetric", source, [[2, 1], [0, 3]], "symmetric", "int64")
        margins = [[1, 0], *[[0, 0]] * 5, [1, 2]]
        yield pad(f"{kind}, rank 7", draw(kind, (2, 1, 2, 1, 1, 2, 3)), margins)
        yield pad(f"{kind}, empty", draw(kind, (0, 3)), [[0, 0], [1, 1]], "symmetric")
        case = pad(f"{kind}, fed margins", source, [[1, 1], [2, 2]], is_fed=True)
        yield case
        for margin in (-1, 3):
            yield refused(case, f"a margin is {margin}", 1, [[0, 0], [margin, 0]])


@cases("TILE")
def tiled(op, draw):
    def tile(name, source, counts, index_type="int32", is_fed=False, version=None):
        inputs = [source, integers(counts, index_type, is_fed)]
        return moved(op, name, inputs, source, np.tile(source.values, counts), version=version)

    versions = added_by(string=2, qint8=3)
    for kind in KINDS:
        yield tile(kind, draw(kind, (2, 3)), [2, 3], version=versions.get(kind))
    for kind in BOTH_KERNELS:
        yield tile(f"{kind}, a scalar", draw(kind, ()), [])
        yield tile(f"{kind}, no copies", draw(kind, (2, 3)), [0, 2])
        yield tile(f"{kind}, rank 7", draw(kind, (2, 1, 2, 1, 1, 2, 3)), [1, 2, 2, 1, 1, 1, 2])
        case = tile(f"{kind}, fed int64 counts", draw(kind, (2, 1)), [1, 5], "int64", True)
        yield case
        yield refused(case, "the counts are negative", 1, [-1, -1])
    yield tile("one string", draw("string", ()).constant(), [])


@cases("BROADCAST_TO")
def broadcast(op, draw):
    def spread(name, source, shape, index_type="int32", is_fed=False, version=None):
        inputs = [source, integers(shape, index_type, is_fed)]
        return moved(
            op, name, inputs, source, np.broadcast_to(source.values, shape), version=version
        )

    versions = added_by(qint8=3, float8_e4m3fn=4)
    for kind in KINDS:
        yield spread(kind, draw(kind, (3, 1)), [3, 3, 5], version=versions.get(kind))
    for kind in ("float32", "int4"):
        yield spread(f"{kind}, a scalar", draw(kind, ()).constant(), [3, 1])
        yield spread(f"{kind}, the same shape", draw(kind, (3, 3)), [3, 3])
        yield spread(f"{kind}, to nothing", draw(kind, (1, 3)), [0, 3])
        yield spread(f"{kind}, to nothing within", draw(kind, (3, 1)), [3, 0])
        yield spread(f"{kind}, rank 8", draw(kind, (2, 1, 1, 3, 1)), [2, 1, 1, 2, 2, 1, 3, 2])
        case = spread(f"{kind}, a fed int64 shape", draw(kind, (1, 3)), [4, 3], "int64", True)
        yield case
        yield refused(case, "the shapes do not fit", 1, [4, 4])
    yield spread(
        "rank 9", draw("float32", (3, 1)), [2, *[1] * 6, 3, 2], version=Version(5, "rank 9")
    )


@cases("FILL")
def filled(op, draw):
    def fill(name, kind, shape, index_type="int32", is_fed=False, version=None):
        value = fed(True, kind) if kind == "bool" else draw(kind, ())
        inputs = [integers(shape, index_type, is_fed), value.constant(not is_fed)]
        return moved(op, name, inputs, value, np.broadcast_to(value.values, shape), version=version)

    versions = added_by(bool=2, qint8=3, float16=4, float8_e4m3fn=5)
    for kind in KINDS:
        yield fill(kind, kind, [3, 5], version=versions.get(kind))
    for kind in ("float32", "float64"):
        for shape in [(), (2, 0), (2, 1, 2, 3, 1, 2, 3)]:
            yield fill(f"{kind}, {shape}", kind, shape)
        case = fill(f"{kind}, a fed int64 shape", kind, [2, 3], "int64", True)
        yield case
        yield refused(case, "a size is negative", 0, [2, -1])


@cases("ZEROS_LIKE")
def zeros(op, draw):
    def zeros_like(name, source):
        return moved(op, name, [source], source, np.broadcast_to(zero_of(source), source.shape))

    for kind in KINDS:
        yield zeros_like(kind, draw(kind, (3, 5)))
    for shape in [(), (2, 0), (2, 1, 2, 3, 1, 2, 3)]:
        yield zeros_like(f"{shape}", draw("float32", shape))


@cases("MATRIX_DIAG", "MATRIX_SET_DIAG")
def diagonals(op, draw):
    def set_diagonal(name, kind, shape):
        steps = np.arange(min(shape[-2:]))
        diagonal = draw(kind, (*shape[:-2], len(steps)))
        inputs = [diagonal]
        if op == "MATRIX_SET_DIAG":
            inputs.insert(0, draw(kind, shape))
            expected = inputs[0].values.copy()
        else:
            # The reference stores 0 off the diagonal, whatever the zero point is.
            expected = np.full(shape, b"" if kind == "string" else 0, diagonal.values.dtype)
        expected[..., steps, steps] = diagonal.values
        return moved(op, name, inputs, diagonal, expected)

    for kind in KINDS:
        yield set_diagonal(kind, kind, (2, 3, 3))
    shapes = [(1, 1), (0, 2, 2), (2, 1, 2, 1, 2, 3, 3)]
    for shape in shapes + ([(2, 2, 5), (2, 5, 2)] if op == "MATRIX_SET_DIAG" else []):
        yield set_diagonal(f"{shape}", "float32", shape)
    if op == "MATRIX_SET_DIAG":
        case = set_diagonal("float32", "float32", (3, 3))
        yield refused(case, "the diagonal is too short", 1, [1, 2])
