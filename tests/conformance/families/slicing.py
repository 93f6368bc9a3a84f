"""Ops that cut a tensor into parts, or join parts into one."""

import numpy as np

from conformance.case import Version, cases
from conformance.families.moving import (
    BOTH_KERNELS,
    added_by,
    integers,
    moved,
    per_channel,
    refused,
    resized,
)
from conformance.operands import KINDS


@cases("SLICE")
def sliced(op, draw):
    def cut(name, source, starts, sizes, index_type="int32", is_fed=False, version=None):
        ends = [
            None if size < 0 else start + size for start, size in zip(starts, sizes, strict=True)
        ]
        expected = source.values[tuple(map(slice, starts, ends))]
        inputs = [source, *(integers(each, index_type, is_fed) for each in (starts, sizes))]
        return moved(op, name, inputs, source, expected, version=version)

    versions = added_by(qint8=2, string=3, qint16=4, uint32=6, int4=7, float16=8)
    for kind in KINDS:
        yield cut(kind, draw(kind, (3, 5)), [1, 1], [2, 3], version=versions.get(kind))
    for kind in BOTH_KERNELS:
        source = draw(kind, (2, 3, 2, 3, 4))
        version = Version(5, "rank 5") if kind == "float32" else None
        yield cut(f"{kind}, rank 5", source, [1, 0, 1, 1, 0], [1, -1, 1, 2, -1], version=version)
        source = draw(kind, (4, 5))
        yield cut(f"{kind}, fed int64 bounds", source, [1, 2], [-1, 2], "int64", True)
        yield cut(f"{kind}, nothing", source, [4, 2], [0, 2])
        yield cut(f"{kind}, a scalar", draw(kind, ()), [], [])
        case = cut(kind, source, [1, 2], [2, 2], is_fed=True)
        yield refused(case, "it ends too late", 1, [3, 2])
        yield refused(case, "it starts too early", 1, [-1, 2])
    for kind, rank in [("float32", 6), ("string", 6), ("qint8", 8), ("float32", 9)]:
        source = draw(kind, (2, *[1] * (rank - 3), 3, 4))
        yield cut(f"{kind}, rank {rank}", source, [*[0] * (rank - 2), 1, 1], [-1] * rank)
    yield cut("scales by column", per_channel(draw, "int8", (5, 3), 1).constant(), [1, 0], [2, 3])


def _strided_operands(subscripts):
    """Turn NumPy's subscripts into the starts, ends, steps and masks of STRIDED_SLICE."""
    masks = dict.fromkeys(("Begin", "End", "Ellipsis", "NewAxis", "ShrinkAxis"), 0)
    bounds = []
    for position, subscript in enumerate(subscripts):
        if isinstance(subscript, slice):
            bounds.append((subscript.start or 0, subscript.stop or 0, subscript.step or 1))
            masks["Begin"] |= (subscript.start is None) << position
            masks["End"] |= (subscript.stop is None) << position
        elif isinstance(subscript, int):
            bounds.append((subscript, subscript + 1, 1))
            masks["ShrinkAxis"] |= 1 << position
        else:
            bounds.append((0, 0, 1))
            masks["NewAxis" if subscript is None else "Ellipsis"] |= 1 << position
    return list(np.transpose(bounds)), {f"{name}Mask": mask for name, mask in masks.items()}


@cases("STRIDED_SLICE")
def strided(op, draw):
    def cut(name, source, subscripts, is_fed=False, offset=False, version=None, index_type="int32"):
        (starts, ends, steps), masks = _strided_operands(subscripts)
        inputs = [source, integers(starts, index_type, is_fed)]
        inputs += [
            integers(ends - starts * offset, index_type, is_fed),
            integers(steps, index_type),
        ]
        options = {"StridedSliceOptions": masks | {"Offset": offset}}
        return moved(
            op, name, inputs, source, source.values[subscripts], version=version, **options
        )

    at = np.s_
    versions = added_by(qint8=2, bool=3, string=5, uint32=7)
    for kind in KINDS:
        yield cut(kind, draw(kind, (3, 7)), at[1:3, 6:0:-2], version=versions.get(kind))
    for kind in BOTH_KERNELS:

        def added(number, what, kind=kind):
            return Version(number, what) if kind == "float32" else None

        source = draw(kind, (2, 3, 2, 3, 4))
        yield cut(f"{kind}, rank 5", source, at[::-1, -2:, 1, :9:2, -1], version=added(4, "rank 5"))
        source = draw(kind, (3, 4, 5))
        version = added(6, "an ellipsis and new axes")
        yield cut(f"{kind}, new axes", source, at[None, ..., None, 1:4], version=version)
        version = added(8, "ends that are offsets")
        yield cut(f"{kind}, offsets", source, at[1:3, 0:3, 1:5:2], offset=True, version=version)
        yield cut(f"{kind}, offsets and no end", source, at[1:, 1:3, 0:4], offset=True)
        yield cut(f"{kind}, offsets and a new axis", source, at[None, 1:3, ...], offset=True)
        yield cut(f"{kind}, an offset for one of three axes", source, at[1:3,], offset=True)
        yield cut(f"{kind}, bounds past the ends", source, at[-9:2, 1:9, :])
        case = cut(kind, source, at[1, :], is_fed=True)
        yield refused(case, "an index is out of range", 1, [3, 0])
        yield cut(f"{kind}, fed bounds", source, at[-9:9, 9:-9:-3], is_fed=True)
        yield cut(f"{kind}, nothing", source, at[2:1, :])
        yield cut(f"{kind}, one value", source, at[1, -2, 3])
        yield cut(f"{kind}, an empty tensor", draw(kind, (0, 3)), at[::-1, 1:])
        yield cut(f"{kind}, an empty ellipsis", source, at[1:, ..., 1:, 2:])
        yield cut(f"{kind}, rank 6", draw(kind, (2, 1, 2, 3, 1, 3)), at[1:, ..., ::2])
        yield cut(f"{kind}, rank 6 with new axes", source, at[None, None, ..., None, 0])
        yield cut(f"{kind}, an axis for an axis", draw(kind, (2, 1, 2, 3, 4)), at[..., 2, None])
    yield cut("strings, rank 6", draw("string", (2, 1, 2, 3, 1, 3)), at[::-1, ..., ::2])
    yield cut("no strings, rank 6", draw("string", (2, 1, 2, 3, 1, 3)), at[1:1, ...])
    yield cut("int64 bounds", draw("float32", (3, 7)), at[1:3, 6:0:-2], index_type="int64")


@cases("CONCATENATION")
def concatenated(op, draw):
    def join(name, parts, axis, version=None, **options):
        expected = np.concatenate([part.values for part in parts], axis)
        options = {"ConcatenationOptions": {"Axis": axis, **options}}
        return moved(op, name, parts, parts[0], expected, version=version, **options)

    def drawn(kind, *shapes):
        return [draw(kind, shape) for shape in shapes]

    versions = added_by(qint8=2, qint16=3, uint32=4, int4=5, float16=6, float8_e4m3fn=7)
    for kind in KINDS:
        yield join(kind, drawn(kind, (3, 2), (3, 1), (3, 4)), 1, versions.get(kind))
    for kind in BOTH_KERNELS:
        yield join(f"{kind}, one part", drawn(kind, (2, 3)), 0)
        yield join(f"{kind}, an empty part", drawn(kind, (2, 0, 3), (2, 2, 3)), -2)
        yield join(f"{kind}, all empty", drawn(kind, (0, 2), (0, 3)), 1)
        yield join(f"{kind}, rank 7", drawn(kind, *[(2, 1, 2, 3, 1, 2, 3)] * 2), 3)
        yield join(f"{kind}, constants", [part.constant() for part in drawn(kind, (2,), (3,))], 0)
        scalars = drawn(kind, (), ())
        case = moved(op, kind, scalars, scalars[0], scalars[0].values, ConcatenationOptions={})
        yield refused(case, "scalars have no axis")
        case = join(kind, drawn(kind, (2, 3), (2, 3)), 0)
        yield resized(case, join("", drawn(kind, (1, 5), (4, 5)), 0))
        yield refused(case, "the parts do not fit", 1, np.zeros((2, 4)))
    for kind in ("quint8", "qint16"):
        parts = [draw(kind, (2, 3)), draw(kind, (2, 2), scale=0.011)]
        yield join(f"{kind}, two scales", parts, 1).but(expected=None)
    parts = [draw("int4", (2, 3), scale=0.5), draw("int4", (2, 2), scale=0.25)]
    yield join("int4, two scales", parts, 1)
    parts = [draw("qint8", (2, 3)), draw("qint8", (2, 2), scale=0.011)]
    yield refused(join("qint8", parts, 1), "the scales differ")
    case = join("a fused ReLU", drawn("float32", (2, 3), (2, 2)), 1, FusedActivationFunction=1)
    yield case.but(expected=[np.maximum(case.expected[0], 0)])


@cases("PACK")
def stacked(op, draw):
    def stack(name, kind, shape, count, axis, version=None):
        parts = [draw(kind, shape) for _ in range(count)]
        expected = np.stack([part.values for part in parts], axis)
        options = {"PackOptions": {"ValuesCount": count, "Axis": axis}}
        return moved(op, name, parts, parts[0], expected, version=version, **options)

    versions = added_by(qint8=2, qint16=3, uint32=4, float8_e4m3fn=5)
    for kind in KINDS:
        yield stack(kind, kind, (2, 3), 3, 1, versions.get(kind))
    for kind in BOTH_KERNELS:
        for shape, count, axis in [
            ((), 4, 0),
            ((3, 2), 1, -1),
            ((0, 2), 2, 1),
            ((2, 1) * 3, 2, -3),
        ]:
            yield stack(f"{kind}, {count} of {shape}", kind, shape, count, axis)
        yield refused(stack(kind, kind, (3,), 2, 0), "the parts differ", 1, np.zeros(4))


@cases("UNPACK")
def unstacked(op, draw):
    def unstack(name, source, axis, version=None):
        parts = np.moveaxis(source.values, axis, 0)
        options = {"UnpackOptions": {"Num": len(parts), "Axis": axis}}
        return moved(op, name, [source], source, *parts, version=version, **options)

    versions = added_by(qint8=2, bool=3, qint16=4, float16=5, float8_e4m3fn=6)
    for kind in KINDS:
        yield unstack(kind, draw(kind, (2, 3, 3)), 1, versions.get(kind))
    for kind in BOTH_KERNELS:
        for shape, axis in [((4,), 0), ((3, 1), -1), ((0, 2), 1), ((2, 1, 2, 3, 1, 2, 3), -4)]:
            yield unstack(f"{kind}, {shape}", draw(kind, shape), axis)
        yield refused(unstack(kind, draw(kind, (2, 3)), 0), "a part is over", 0, np.zeros((3, 3)))


@cases("SPLIT")
def split_evenly(op, draw):
    def split(name, source, count, axis, is_fed=False, version=None, index_type="int32"):
        inputs = [integers(axis, index_type, is_fed), source]
        parts = np.split(source.values, count, axis)
        options = {"SplitOptions": {"NumSplits": count}}
        return moved(op, name, inputs, source, *parts, version=version, **options)

    versions = added_by(qint8=2, int32=3, qint16=4, float8_e4m3fn=5)
    for kind in KINDS:
        yield split(kind, draw(kind, (3, 9)), 3, 1, version=versions.get(kind))
    for kind in BOTH_KERNELS:
        yield split(f"{kind}, one part", draw(kind, (3,)), 1, 0)
        yield split(f"{kind}, empty", draw(kind, (0, 4)), 2, 1)
        yield split(f"{kind}, rank 7", draw(kind, (2, 1, 2, 4, 1, 2, 3)), 2, -4)
        case = split(f"{kind}, a fed axis", draw(kind, (3, 4)), 2, -1, is_fed=True)
        yield case
        yield refused(case, "the parts are uneven", 0, 0)
        yield refused(case, "there is no such axis", 0, 2)
    yield split("an int64 axis", draw("float32", (3, 4)), 2, -1, index_type="int64")


@cases("SPLIT_V")
def split_by_sizes(op, draw):
    def split(name, source, sizes, axis, index_type="int32", is_fed=False, version=None):
        rest = source.shape[axis] - sum(sizes) - 1
        ends = np.cumsum([rest if size < 0 else size for size in sizes])
        inputs = [source, integers(sizes, index_type, is_fed), integers(axis, is_fed=is_fed)]
        parts = np.split(source.values, ends[:-1], axis)
        options = {"SplitVOptions": {"NumSplits": len(sizes)}}
        return moved(op, name, inputs, source, *parts, version=version, **options)

    versions = added_by(qint8=2, float8_e4m3fn=3)
    for kind in KINDS:
        yield split(kind, draw(kind, (3, 7)), [1, 4, 2], 1, version=versions.get(kind))
    for kind in BOTH_KERNELS:
        yield split(f"{kind}, the rest", draw(kind, (7, 2)), [2, -1, 0], 0, "int64")
        yield split(f"{kind}, empty", draw(kind, (0, 4)), [1, 3], 1)
        yield split(f"{kind}, rank 7", draw(kind, (2, 1, 2, 4, 1, 2, 3)), [3, 1], -4)
        case = split(f"{kind}, fed sizes", draw(kind, (3, 4)), [1, 3], -1, is_fed=True)
        yield case
        for sizes in ([2, 3], [5, -1], [6, -2]):
            yield refused(case, f"{sizes} do not make 4", 1, sizes)
    source = draw("float32", (3, 4))
    inputs = [source, integers([1, 3]), integers(1, "int64")]
    parts = np.split(source.values, [1], 1)
    yield moved(op, "an int64 axis", inputs, source, *parts, SplitVOptions={"NumSplits": 2})
