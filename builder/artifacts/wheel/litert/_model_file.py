"""Reads the few facts about a model that the interpreter's extension does not give.

The interpreter has already loaded the model. A field is known by its position in the schema.
"""

import mmap
import struct
from typing import NamedTuple

_MODEL_SUBGRAPHS = 2
_SUBGRAPH_TENSORS = 0
_TENSOR_QUANTIZATION = 4
_DETAILS_TYPE, _DETAILS, _QUANTIZED_DIMENSION = 4, 5, 6
_SCALES, _ZERO_POINTS, _BLOCK_SIZE = 0, 1, 2
_BLOCKWISE = 2

_OFFSET_BYTES = 4
_VTABLE_HEADER_BYTES = 4


class Blocks(NamedTuple):
    """A tensor that is quantised in blocks keeps its scales and zero points in other tensors."""

    scales_tensor: int
    zero_points_tensor: int  # This is negative if there is none.
    size: int
    dimension: int


class ModelFile:
    def __init__(self, content: bytes | mmap.mmap) -> None:
        self._content = content

    def subgraph_count(self) -> int:
        return self._length(self._subgraphs())

    def blocks_of(self, subgraph_index: int, tensor_index: int) -> Blocks | None:
        subgraph = self._item(self._subgraphs(), subgraph_index)
        tensor = self._item(self._child(subgraph, _SUBGRAPH_TENSORS), tensor_index)
        quantization = self._child(tensor, _TENSOR_QUANTIZATION)
        if self._number(quantization, _DETAILS_TYPE, "B") != _BLOCKWISE:
            return None
        details = self._child(quantization, _DETAILS)
        return Blocks(
            scales_tensor=self._number(details, _SCALES),
            zero_points_tensor=self._number(details, _ZERO_POINTS),
            size=self._number(details, _BLOCK_SIZE),
            dimension=self._number(quantization, _QUANTIZED_DIMENSION),
        )

    # The rest take and give positions in the file, where 0 stands for something that is absent.

    def _subgraphs(self) -> int:
        return self._child(self._read(0, "I"), _MODEL_SUBGRAPHS)

    def _field(self, table: int, slot: int) -> int:
        if not table:
            return 0
        vtable = table - self._read(table, "i")
        entry = _VTABLE_HEADER_BYTES + 2 * slot
        offset = self._read(vtable + entry, "H") if entry < self._read(vtable, "H") else 0
        return table + offset if offset else 0

    def _number(self, table: int, slot: int, layout: str = "i") -> int:
        field = self._field(table, slot)
        return self._read(field, layout) if field else 0

    def _child(self, table: int, slot: int) -> int:
        return self._follow(self._field(table, slot))

    def _length(self, vector: int) -> int:
        return self._read(vector, "I") if vector else 0

    def _item(self, vector: int, index: int) -> int:
        """The interpreter adds tensors of its own, which lie past the end of the file's."""
        is_stored = 0 <= index < self._length(vector)
        return self._follow(vector + _OFFSET_BYTES * (index + 1)) if is_stored else 0

    def _follow(self, pointer: int) -> int:
        return pointer + self._read(pointer, "I") if pointer else 0

    def _read(self, position: int, layout: str) -> int:
        try:
            return int(struct.unpack_from(f"<{layout}", self._content, position)[0])
        except struct.error as error:
            raise ValueError("The model is damaged: part of it lies outside its file.") from error
