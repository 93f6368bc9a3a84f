"""Ops that put a tensor's values in another order."""

import math

import numpy as np

from conformance.case import Version, cases
from conformance.families.moving import (
    BOTH_KERNELS,
    added_by,
    integers,
    moved,
    per_channel,
    refused,
    zero_of,
)
from conformance.operands import KINDS, fed


@cases("TRANSPOSE")
def transposed(op, draw):
    def transpose(name, source, order, is_fed=False, version=None, index_type="int32"):
        inputs = [source, integers(order, index_type, is_fed)]
        return moved(op, name, inputs, source, source.values.transpose(order), version=version)

    versions = added_by(qint8=2, bool=3, qint16=5, int4=7, bfloat16=8, float16=9)
    for kind in KINDS:
        yield transpose(kind, draw(kind, (3, 5, 3)), [2, 0, 1], version=versions.get(kind))
    for number, rank in [(4, 5), (6, 6), (8, 7), (8, 8)]:
        source = draw("float32", (2, 3, 1, 2, 3, 2, 1, 2)[:rank])
        order = draw.random.permutation(rank)
        yield transpose(f"rank {rank}", source, order, version=Version(number, f"rank {rank}"))
    for kind in BOTH_KERNELS:
        yield transpose(f"{kind}, a scalar", draw(kind, ()), [])
        yield transpose(f"{kind}, empty", draw(kind, (2, 0, 3)), [2, 1, 0])
        yield transpose(f"{kind}, heads", draw(kind, (1, 5, 3, 4)), [0, 2, 1, 3])
        yield transpose(f"{kind}, negative axes", draw(kind, (2, 3, 4)), [-1, 0, -2])
        case = transpose(f"{kind}, fed negative axes", draw(kind, (19, 35)), [-1, -2], True)
        yield case
        yield refused(case, "there is no such axis", 1, [0, 2])
        yield refused(case, "an axis comes twice", 1, [1, 1])
    yield transpose("int64 axes", draw("float32", (2, 3)), [1, 0], index_type="int64")
    yield transpose("scales by row", per_channel(draw, "int8", (2, 3, 4), 0).constant(), [0, 2, 1])


@cases("REVERSE_V2")
def reversed_axes(op, draw):
    def reverse(name, source, axes, is_fed=False, version=None):
        inputs = [source, integers(axes, is_fed=is_fed)]
        return moved(op, name, inputs, source, np.flip(source.values, axes), version=version)

    versions = added_by(bool=2, qint8=3, float8_e4m3fn=4)
    for kind in KINDS:
        yield reverse(kind, draw(kind, (3, 3, 5)), [1], version=versions.get(kind))
    for kind in BOTH_KERNELS:
        for axes in ([1, 2], [2, 1, 0], [0, -1], []):
            yield reverse(f"{kind}, axes {axes}", draw(kind, (2, 3, 4)), axes)
        yield reverse(f"{kind}, empty", draw(kind, (2, 0)), [0])
        yield reverse(f"{kind}, rank 7", draw(kind, (2, 1, 2, 3, 1, 2, 3)), [3])
        case = reverse(f"{kind}, fed axes", draw(kind, (2, 5)), [-1, 0], is_fed=True)
        yield case
        yield refused(case, "there is no such axis", 1, [0, 2])
        yield refused(case, "an axis comes twice", 1, [1, -1])


@cases("REVERSE_SEQUENCE")
def reversed_sequences(op, draw):
    def reverse(name, source, lengths, batch_axis=0, time_axis=1, index_type="int32"):
        expected = source.values.copy()
        sequences = np.moveaxis(expected, (batch_axis, time_axis), (0, 1))
        for sequence, length in zip(sequences, lengths, strict=True):
            sequence[:length] = sequence[:length][::-1].copy()
        inputs = [source, integers(lengths, index_type, is_fed=True)]
        options = {"ReverseSequenceOptions": {"SeqDim": time_axis, "BatchDim": batch_axis}}
        return moved(op, name, inputs, source, expected, **options)

    for kind in KINDS:
        yield reverse(kind, draw(kind, (3, 5, 2)), [5, 0, 3])
    yield reverse("time first", draw("float32", (4, 2, 3)), [2, 4, 1], 2, 0, "int64")
    yield reverse("rank 7", draw("float32", (2, 1, 2, 3, 1, 2, 3)), [3, 2], 2, 6)
    yield reverse("empty", draw("float32", (2, 0)), [0, 0])
    case = reverse("float32", draw("float32", (2, 3)), [1, 2])
    for lengths in ([4, 1], [1, 4], [1, -1]):
        yield refused(case, f"{lengths} are out of range", 1, lengths)


@cases("DEPTH_TO_SPACE", "SPACE_TO_DEPTH")
def depth_and_space(op, draw):
    def rearrange(name, kind, batches, height, width, depth, block, version=None):
        deep = draw(kind, (batches, height, width, block * block * depth))
        blocks = deep.values.reshape(batches, height, width, block, block, depth)
        wide = blocks.swapaxes(2, 3).reshape(batches, height * block, width * block, depth)
        source, expected, table = deep, wide, "DepthToSpaceOptions"
        if op == "SPACE_TO_DEPTH":
            source, expected, table = fed(wide, kind), deep.values, "SpaceToDepthOptions"
        options = {table: {"BlockSize": block}}
        return moved(op, name, [source], source, expected, version=version, **options)

    for kind in KINDS:
        yield rearrange(kind, kind, 2, 1, 3, 2, 2, added_by(qint8=2).get(kind))
    for sizes in [(1, 2, 1, 1, 3), (1, 2, 3, 5, 1), (0, 2, 2, 1, 2), (1, 2, 2, 0, 2)]:
        yield rearrange(f"{sizes}", "float32", *sizes)
    case = rearrange("float32", "float32", 1, 1, 1, 1, 2)
    yield refused(case, "the blocks do not fit", 0, np.zeros((1, 3, 3, 3)))


def _blocks_as_batches(values, block):
    batches, *sizes, depth = values.shape
    counts = [size // step for size, step in zip(sizes, block, strict=True)]
    split = values.reshape(batches, *np.transpose([counts, block]).flat, depth)
    last = split.ndim - 1
    ordered = split.transpose(*range(2, last, 2), 0, *range(1, last, 2), last)
    return ordered.reshape(batches * math.prod(block), *counts, depth)


@cases("BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND")
def batches_and_space(op, draw):
    def rearrange(name, kind, shape, block, margins, is_fed=False, version=None):
        """`shape` includes the margins, which one op adds and the other cuts off."""
        whole = draw(kind, shape)
        bounds = zip(shape[1:-1], margins, strict=True)
        inside = (slice(None), *(slice(before, size - after) for size, (before, after) in bounds))
        source, expected = _blocks_as_batches(whole.values, block), whole.values[inside]
        if op == "SPACE_TO_BATCH_ND":
            padded = np.full(shape, zero_of(whole), whole.values.dtype)
            padded[inside] = source = whole.values[inside]
            expected = _blocks_as_batches(padded, block)
        inputs = [
            fed(source, kind),
            integers(block, is_fed=is_fed),
            integers(margins, is_fed=is_fed),
        ]
        return moved(op, name, inputs, whole, expected, version=version)

    versions = added_by(qint8=2, qint16=4)
    for kind in KINDS:
        yield rearrange(
            kind, kind, (2, 4, 6, 3), [2, 3], [[1, 0], [0, 2]], False, versions.get(kind)
        )
    for kind in BOTH_KERNELS:
        version = Version(3, "rank 3") if kind == "float32" else None
        yield rearrange(f"{kind}, rank 3", kind, (2, 9, 2), [3], [[4, 2]], version=version)
        yield rearrange(f"{kind}, rank 5", kind, (1, 2, 2, 2, 1), [2, 1, 2], [[0, 0]] * 3)
        yield rearrange(f"{kind}, empty", kind, (0, 2, 2, 1), [2, 2], [[0, 0]] * 2)
        yield rearrange(f"{kind}, mostly margin", kind, (2, 4, 3, 1), [4, 3], [[2, 1], [0, 2]])
        case = rearrange(f"{kind}, fed", kind, (1, 4, 4, 1), [2, 2], [[0, 1], [1, 0]], True)
        yield case
        for block in ([0, 2], [5, 2], [-1, -1]):
            yield refused(case, f"blocks of {block} do not fit", 1, block)
        yield refused(case, "the margins are negative", 2, [[-4, -3], [-3, -4]])
