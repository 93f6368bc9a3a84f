"""Reads the traits of a model's tensors and options, including fields newer than our accessors."""

import struct
from typing import Any

from flatbuffers.number_types import Uint32Flags

from builder.toolchain.forms import Operand
from builder.toolchain.model_format import type_name

# A field is found by this offset in its table's vtable.
_EXTERNAL_BUFFER_FIELD = 24
_VTABLE_HEADER_BYTES = 4
_MOST_OPTION_SLOTS = 16

# These are members of the schema's union QuantizationDetails. The two before them add nothing.
_ENCODINGS_BY_DETAILS = {2: "block", 3: "axes"}

# A scale on a tensor of any other type is a leftover of conversion, which no kernel reads.
_SCALED_TYPES = frozenset(
    {
        *("int2", "int4", "int8", "int16", "int32", "int64"),
        *("uint4", "uint8", "uint16", "float8_e4m3fn", "float8_e5m2"),
    }
)


def read_operand(tensor: Any) -> Operand:
    name = type_name(tensor.Type())
    quantization = tensor.Quantization() if name in _SCALED_TYPES else None
    return Operand(name, _encoding(tensor, quantization), tensor.ShapeLength())


def _encoding(tensor: Any, quantization: Any) -> str:
    if tensor._tab.GetSlot(_EXTERNAL_BUFFER_FIELD, 0, Uint32Flags):
        return "external"
    is_sparse = tensor.Sparsity() is not None
    details = quantization.DetailsType() if quantization else 0
    if details >= min(_ENCODINGS_BY_DETAILS):
        return "unknown" if is_sparse else _ENCODINGS_BY_DETAILS.get(details, "unknown")
    scales = quantization.ScaleLength() if quantization else 0
    if is_sparse:
        return "sparse_channel" if scales > 1 else "sparse"
    if scales == 0:
        return "plain"
    return "channel" if scales > 1 else "tensor"


def first_bytes_of_fields(table: Any) -> bytes:
    """Read one byte from each slot of a table. An absent field gives 0."""
    data, start = table.Bytes, table.Pos
    vtable = start - struct.unpack_from("<i", data, start)[0]
    (vtable_size,) = struct.unpack_from("<H", data, vtable)
    slots = min(max(0, vtable_size - _VTABLE_HEADER_BYTES) // 2, _MOST_OPTION_SLOTS)
    offsets = struct.unpack_from(f"<{slots}H", data, vtable + _VTABLE_HEADER_BYTES)
    return bytes(data[start + offset] if offset else 0 for offset in offsets)
