"""Describes a Select TF (Flex) node exactly enough to compile it by itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flatbuffers import flexbuffers

from builder.models.mapped_file import DAMAGE_ERRORS
from builder.models.port_values import numpy_type
from builder.support.digests import data_digest
from builder.toolchain.forms import NodeTraits

FLEX_PREFIX = "Flex"

# These number the fields of TensorFlow's NodeDef, and of an entry in its map of attributes.
_OP_FIELD = 2
_ATTRIBUTE_FIELD = 5
_NAME_FIELD = 1
_MOST_NAMED = 8


@dataclass(frozen=True)
class FlexOperand:
    type: str
    shape: tuple[int, ...]
    is_resizable: bool = False
    value: bytes | None = None
    """A constant has this if it may be a setting, such as an axis: a scalar, or a few integers."""

    def __str__(self) -> str:
        text = f"{self.type}{list(self.shape)}"
        values = self._few_values()
        return f"{text} = {' '.join(map(str, values))}" if values else text

    def _few_values(self) -> list[object]:
        dtype = numpy_type(self.type)
        if self.value is None or dtype is None or len(self.value) % dtype.itemsize:
            return []
        values = np.frombuffer(self.value, dtype)
        return list(values) if len(values) <= _MOST_NAMED else []


@dataclass(frozen=True)
class FlexNode:
    """The same compiled code serves all the nodes that have one `digest`."""

    op: str  # This is its name in the model, such as FlexErf.
    attributes: tuple[bytes, ...] | None  # They are as stored, or None if they cannot be read.
    inputs: tuple[FlexOperand, ...]
    outputs: tuple[FlexOperand, ...]
    traits: NodeTraits

    @property
    def tensorflow_op(self) -> str:
        return self.op.removeprefix(FLEX_PREFIX)

    @property
    def inputs_in_words(self) -> str:
        named = [*map(str, self.inputs[:_MOST_NAMED])]
        return ", ".join(named + ["..."] * (len(self.inputs) > len(named))) or "no input"

    @property
    def is_resizable(self) -> bool:
        return any(operand.is_resizable for operand in self.inputs)

    def digest(self) -> str:
        """Artifacts store this, so it must not change. It covers what the runtime compares."""
        return data_digest(
            [
                self.op,
                [attribute.hex() for attribute in self.attributes or ()],
                [(each.type, each.shape, (each.value or b"").hex()) for each in self.inputs],
                [each.type for each in self.outputs],
            ]
        )


def read_attributes(op: str, options: bytes) -> tuple[bytes, ...] | None:
    """Return a node's attributes in a fixed order, without those that are the exporter's notes.

    The options are a FlexBuffer of two strings: the op's name, and its NodeDef.
    """
    try:
        node_def = flexbuffers.GetRoot(options).AsVector[1].AsStringBytes
        if list(_occurrences(node_def, _OP_FIELD)) != [op.removeprefix(FLEX_PREFIX).encode()]:
            return None
        entries = _occurrences(node_def, _ATTRIBUTE_FIELD)
        return tuple(sorted(entry for entry in entries if not _is_a_note(entry)))
    except (*DAMAGE_ERRORS, AssertionError, KeyError, ValueError):
        # The FlexBuffers library checks some of what it reads with assertions.
        return None


def _is_a_note(attribute: bytes) -> bool:
    return any(name.startswith(b"_") for name in _occurrences(attribute, _NAME_FIELD))


def _occurrences(message: bytes, field_number: int) -> Iterator[bytes]:
    """The host has no TensorFlow, and so no schema. To an empty message, every field is unknown."""
    # Few models have a Flex node, so the others are spared these imports.
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.message import DecodeError
    from google.protobuf.unknown_fields import UnknownFieldSet

    try:
        fields = UnknownFieldSet(Empty.FromString(bytes(message)))
    except DecodeError as error:
        raise ValueError("the message is damaged") from error
    for stored in fields:
        if stored.field_number == field_number and isinstance(stored.data, bytes):
            yield stored.data
