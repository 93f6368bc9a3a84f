"""The files through which a proof talks to a runner, in any language.

    runner MODEL CALLS RESULTS [MODEL CALLS RESULTS ...]

A runner makes each model's calls in order on one interpreter, and writes RESULTS, or the runtime's
message to RESULTS.error. Numbers are little-endian uint32; a list or string follows its length.

    CALLS    list of (signature key, list of input tensors, list of output names)
    RESULTS  XNNPACK applied (0, 1 or 2 for unknown), then for each call a list of output tensors
    tensor   name, type, list of dimensions, data

An empty signature key means the first subgraph, with tensors in its order. Strings are laid out as
in a TensorFlow Lite tensor: their count, then count + 1 offsets, then their bytes.
"""

import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Tensors = list[tuple[str, Array]]

_XNNPACK = (False, True, None)


@dataclass(frozen=True)
class Call:
    signature: str
    inputs: Tensors
    outputs: list[str]


@dataclass(frozen=True)
class Results:
    xnnpack: bool | None
    outputs: list[Tensors]


def encode_calls(calls: Sequence[Call]) -> bytes:
    return _list(
        [
            _blob(call.signature.encode())
            + _tensors(call.inputs)
            + _list([_blob(name.encode()) for name in call.outputs])
            for call in calls
        ]
    )


def decode_calls(data: bytes) -> list[Call]:
    stream = _Stream(data)
    return [
        Call(stream.text(), stream.tensors(), [stream.text() for _ in range(stream.number())])
        for _ in range(stream.number())
    ]


def encode_results(results: Results) -> bytes:
    xnnpack = _XNNPACK.index(results.xnnpack)
    return _number(xnnpack) + _list([_tensors(outputs) for outputs in results.outputs])


def decode_results(data: bytes) -> Results:
    stream = _Stream(data)
    return Results(_XNNPACK[stream.number()], [stream.tensors() for _ in range(stream.number())])


def _number(value: int) -> bytes:
    return struct.pack("<I", value)


def _blob(data: bytes) -> bytes:
    return _number(len(data)) + data


def _list(items: Sequence[bytes]) -> bytes:
    return _number(len(items)) + b"".join(items)


def _tensors(tensors: Tensors) -> bytes:
    return _list([_blob(name.encode()) + _array(array) for name, array in tensors])


def _array(array: Array) -> bytes:
    if array.dtype.kind in "OSU":
        strings = [s.encode() if isinstance(s, str) else bytes(s) for s in array.flat]
        offsets = accumulate(map(len, strings), initial=4 * (len(strings) + 2))
        kind, data = "string", b"".join([*map(_number, [len(strings), *offsets]), *strings])
    else:
        kind, data = array.dtype.name, array.tobytes()
    return _blob(kind.encode()) + _list([_number(size) for size in array.shape]) + _blob(data)


class _Stream(io.BytesIO):
    def number(self) -> int:
        return int(struct.unpack("<I", self.read(4))[0])

    def text(self) -> str:
        return self.read(self.number()).decode()

    def tensors(self) -> Tensors:
        return [(self.text(), self._array()) for _ in range(self.number())]

    def _array(self) -> Array:
        kind, shape = self.text(), [self.number() for _ in range(self.number())]
        data = self.read(self.number())
        if kind != "string":
            return np.frombuffer(data, kind).reshape(shape)
        count = int.from_bytes(data[:4], "little")
        offsets = struct.unpack_from(f"<{count + 1}I", data, 4) if data else ()
        strings = [data[start:end] for start, end in pairwise(offsets)]
        return np.array(strings, dtype=object).reshape(shape)
