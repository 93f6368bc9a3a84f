"""The files through which a proof talks to a runner, in any language.

    runner MODEL CALLS RESULTS [MODEL CALLS RESULTS ...]

A runner makes each model's calls in order on one interpreter, and writes RESULTS, or the runtime's
message to RESULTS.error. Numbers are little-endian uint32; a list or string follows its length.

    CALLS    list of (signature key, list of input tensors, list of output names)
    RESULTS  XNNPACK applied (0, 1 or 2 for unknown), then for each call a list of output tensors
    tensor   name, type, list of dimensions, data

An empty signature key means the first subgraph, with tensors in its order. Strings are laid out as
in a TensorFlow Lite tensor: their count, then count + 1 offsets, then their bytes.

A type that NumPy lacks travels as one that it has. int2 and int4 are int8, and uint4 is uint8, with
a value to a byte. bfloat16 is the uint16, and a float8 is the int8, that has the same bits.
"""

import io
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

Array = np.ndarray[Any, Any]
Tensors = list[tuple[str, Array]]
_Item = TypeVar("_Item")

_XNNPACK_BY_CODE = (False, True, None)
_NUMBER_SIZE = 4


@dataclass(frozen=True)
class Call:
    signature: str
    inputs: Tensors
    outputs: list[str]


@dataclass(frozen=True)
class Results:
    xnnpack: bool | None  # It is None if the runner cannot tell whether XNNPACK was applied.
    outputs: list[Tensors]


def encode_calls(calls: Sequence[Call]) -> bytes:
    return _list([_call(call) for call in calls])


def decode_calls(data: bytes) -> list[Call]:
    reader = _WireReader(data)
    return reader.list_of(reader.call)


def encode_results(results: Results) -> bytes:
    xnnpack_code = _XNNPACK_BY_CODE.index(results.xnnpack)
    return _number(xnnpack_code) + _list([_tensors(outputs) for outputs in results.outputs])


def decode_results(data: bytes) -> Results:
    reader = _WireReader(data)
    xnnpack = _XNNPACK_BY_CODE[reader.number()]
    return Results(xnnpack, reader.list_of(reader.tensors))


def _number(value: int) -> bytes:
    return struct.pack("<I", value)


def _blob(data: bytes) -> bytes:
    return _number(len(data)) + data


def _text(text: str) -> bytes:
    return _blob(text.encode())


def _list(items: Sequence[bytes]) -> bytes:
    return _number(len(items)) + b"".join(items)


def _call(call: Call) -> bytes:
    output_names = _list([_text(name) for name in call.outputs])
    return _text(call.signature) + _tensors(call.inputs) + output_names


def _tensors(tensors: Tensors) -> bytes:
    return _list([_tensor(name, array) for name, array in tensors])


def _tensor(name: str, array: Array) -> bytes:
    holds_strings = array.dtype.kind in "OSU"  # These are NumPy's objects, bytes and Unicode.
    type_name = "string" if holds_strings else array.dtype.name
    shape = _list([_number(size) for size in array.shape])
    data = _pack_strings(array) if holds_strings else array.tobytes()
    return _text(name) + _text(type_name) + shape + _blob(data)


def _pack_strings(array: Array) -> bytes:
    strings = [item.encode() if isinstance(item, str) else bytes(item) for item in array.flat]
    # The header is the count, the start of each string, and the end of the last.
    header_size = _NUMBER_SIZE * (len(strings) + 2)
    offsets = accumulate(map(len, strings), initial=header_size)
    return _number(len(strings)) + b"".join(map(_number, offsets)) + b"".join(strings)


def _unpack_strings(data: bytes) -> Array:
    if not data:  # A runtime may leave out even the header when there are no strings.
        return np.array([], dtype=object)
    header = _WireReader(data)
    count = header.number()
    offsets = [header.number() for _ in range(count + 1)]
    return np.array([data[start:end] for start, end in pairwise(offsets)], dtype=object)


class _WireReader(io.BytesIO):
    def number(self) -> int:
        return int(struct.unpack("<I", self.read(_NUMBER_SIZE))[0])

    def blob(self) -> bytes:
        return self.read(self.number())

    def text(self) -> str:
        return self.blob().decode()

    def list_of(self, read_item: Callable[[], _Item]) -> list[_Item]:
        return [read_item() for _ in range(self.number())]

    def call(self) -> Call:
        return Call(signature=self.text(), inputs=self.tensors(), outputs=self.list_of(self.text))

    def tensors(self) -> Tensors:
        return self.list_of(self.tensor)

    def tensor(self) -> tuple[str, Array]:
        name = self.text()
        type_name = self.text()
        shape = self.list_of(self.number)
        data = self.blob()
        values = _unpack_strings(data) if type_name == "string" else np.frombuffer(data, type_name)
        return name, values.reshape(shape)
