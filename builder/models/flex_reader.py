"""Reads a Flex node out of a model's tables."""

from typing import Any

import numpy as np

from builder.models.flex_nodes import FlexNode, FlexOperand, read_attributes
from builder.models.mapped_file import MappedFile
from builder.toolchain.forms import NodeTraits
from builder.toolchain.model_format import type_name

_TYPES_OF_AXES_AND_SIZES = ("int32", "int64")
_LARGEST_COMPILED_CONSTANT = 1024


def read_flex_node(
    file: MappedFile, model: Any, subgraph: Any, node: Any, op: str, traits: NodeTraits
) -> FlexNode:
    """The node's operands must already have been checked, as they are for its `traits`."""

    def operands(field: str) -> tuple[FlexOperand, ...]:
        indexes = (index for index in file.numbers(node, field) if index >= 0)
        return tuple(_operand(file, model, subgraph.Tensors(index)) for index in indexes)

    length = node.CustomOptionsLength()
    file.flex_options.spend(length)
    options = node.CustomOptionsAsNumpy().tobytes() if length else b""
    return FlexNode(
        op, read_attributes(op, options), operands("Inputs"), operands("Outputs"), traits
    )


def _operand(file: MappedFile, model: Any, tensor: Any) -> FlexOperand:
    name = type_name(tensor.Type())
    may_be_a_setting = name in _TYPES_OF_AXES_AND_SIZES or tensor.ShapeLength() == 0
    may_be_compiled_in = may_be_a_setting and tensor.Buffer() > 0
    return FlexOperand(
        type=name,
        shape=tuple(file.numbers(tensor, "Shape")),
        is_resizable=-1 in file.numbers(tensor, "ShapeSignature"),
        value=_small_value(file, model.Buffers(tensor.Buffer())) if may_be_compiled_in else None,
    )


def _small_value(file: MappedFile, buffer: Any) -> bytes | None:
    lies_after_the_tables = buffer.Offset() > 1
    size = buffer.Size() if lies_after_the_tables else buffer.DataLength()
    if not 0 < size <= _LARGEST_COMPILED_CONSTANT:
        return None
    file.flex_options.spend(size)
    if lies_after_the_tables:
        return np.frombuffer(file.data, np.uint8, size, buffer.Offset()).tobytes()
    return bytes(buffer.DataAsNumpy())
