"""Turns arrays into the bytes that a model stores, and back, for every type of tensor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import ml_dtypes  # noqa: F401 (importing it teaches NumPy the names of the narrow types)
import numpy as np

Array = np.ndarray[Any, Any]

PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}
"""Several values of these types share a byte, and the first has the lowest bits."""


@dataclass(frozen=True)
class Dimension:
    """A sparse tensor stores a dimension whole, or as the indices present in each segment."""

    dense_size: int = 0
    segments: Sequence[int] | None = None
    indices: Sequence[int] = ()


@dataclass(frozen=True)
class Sparsity:
    traversal_order: Sequence[int]
    block_map: Sequence[int]
    dimensions: Sequence[Dimension]
    index_type: str = "int32"  # It may also be uint16 or uint8.


def type_of(values: Array) -> str:
    return "string" if values.dtype.kind in "OSU" else str(values.dtype.name)


def to_bytes(values: Array) -> bytes:
    type_name = type_of(values)
    if type_name == "string":
        return _pack_strings(values)
    if bits := PACKED_BITS.get(type_name):
        as_bytes = values.astype(np.int8).view(np.uint8).reshape(-1, 1)
        low_bits = np.unpackbits(as_bytes, axis=1, count=bits, bitorder="little")
        return np.packbits(low_bits, bitorder="little").tobytes()
    return values.tobytes()


def from_bytes(data: bytes, type_name: str, shape: Sequence[int]) -> Array:
    """Read numbers of any type. It does not read strings."""
    if bits := PACKED_BITS.get(type_name):
        stream = np.frombuffer(data, np.uint8)
        low_bits = np.unpackbits(stream, count=math.prod(shape) * bits, bitorder="little")
        data = np.packbits(low_bits.reshape(-1, bits), axis=1, bitorder="little").tobytes()
    return np.frombuffer(data, type_name).reshape(shape)


def compress(values: Array, block: Sequence[int] = ()) -> tuple[Array, Sparsity]:
    """Leave out the blocks of zeros along the last axis. `block` has a size for each axis."""
    rank = values.ndim
    block = block or [1] * rank
    counts = [size // step for size, step in zip(values.shape, block, strict=True)]
    interleaved = [size for pair in zip(counts, block, strict=True) for size in pair]
    blocks_last = [*range(0, 2 * rank, 2), *range(1, 2 * rank, 2)]
    blocks = values.reshape(interleaved).transpose(blocks_last)
    rows = blocks.reshape(-1, counts[-1], math.prod(block))

    present = np.any(rows != 0, axis=-1)
    segments = [0, *np.cumsum(present.sum(axis=1)).tolist()]
    blocked_axes = [axis for axis in range(rank) if block[axis] > 1]
    dimensions = [
        *(Dimension(count) for count in counts[:-1]),
        Dimension(segments=segments, indices=np.nonzero(present)[1].tolist()),
        *(Dimension(block[axis]) for axis in blocked_axes),
    ]
    return rows[present].reshape(-1), Sparsity(range(len(dimensions)), blocked_axes, dimensions)


def _pack_strings(values: Array) -> bytes:
    strings = [item.encode() if isinstance(item, str) else bytes(item) for item in values.flat]
    # The header is the count, the start of each string, and the end of the last.
    offsets = accumulate(map(len, strings), initial=4 * (len(strings) + 2))
    return np.array([len(strings), *offsets], np.int32).tobytes() + b"".join(strings)
