"""Gives checked access to a .tflite file that is mapped into memory.

The accessors that FlatBuffers generates trust every offset, and a damaged file can hold any.
"""

import mmap
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from builder.models.foreign import not_a_model
from builder.support.errors import InputError
from builder.support.units import MIB

T = TypeVar("T")

MAX_ENTRIES = 2_000_000
"""This limits a model's tensors, nodes and operands. Tables may overlap, so size is no bound."""

DAMAGE_ERRORS = (struct.error, IndexError, TypeError, ValueError, OverflowError)
"""The accessors, and our own checks, raise these when an offset leads nowhere."""

_LARGEST_KEPT_IN_MEMORY = 16 * MIB
_ITEMS_BETWEEN_RELEASES = 8
_BYTES_PER_ITEM = 4


class MappedFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = _map_model(path)
        self.size = len(self.data)
        self._entries_read = 0
        can_release = hasattr(mmap, "MADV_DONTNEED")
        self._releases_pages = can_release and self.size > _LARGEST_KEPT_IN_MEMORY

    def items(self, table: Any, field: str) -> Iterator[Any]:
        """Walk a vector, such as the `Tensors` of a subgraph, within the limit on entries."""
        item_at: Callable[[int], Any] = getattr(table, field)
        length: int = getattr(table, f"{field}Length")()
        if length * _BYTES_PER_ITEM > self.size:
            raise ValueError("a vector is longer than the file")
        self._entries_read += length
        if self._entries_read > MAX_ENTRIES:
            raise InputError(
                f"{self.path} has more than {MAX_ENTRIES:,} tensors, nodes and operands.",
                "Split the model, or export it again if it is corrupt.",
            )
        for index in range(length):
            yield item_at(index)
            # The kernel maps up to 2 MB of weights around each table. Hand them back.
            if self._releases_pages and (index + 1) % _ITEMS_BETWEEN_RELEASES == 0:
                self.data.madvise(mmap.MADV_DONTNEED)

    def require_whole_table(self, table: Any) -> None:
        """Check a table whose fields we do not read, by the size that its vtable states."""
        (distance_to_vtable,) = struct.unpack_from("<i", self.data, table.Pos)
        vtable = table.Pos - distance_to_vtable
        vtable_size, table_size = struct.unpack_from("<HH", self.data, vtable)
        end = max(vtable + vtable_size, table.Pos + table_size)
        if vtable < 0 or end > self.size:
            raise ValueError("a table ends after the file does")


def checked_item(items: Sequence[T], index: int) -> T:
    """Look up an index from the file. Python alone would count a negative one from the end."""
    if index < 0:
        raise IndexError(index)
    return items[index]


def _map_model(path: Path) -> mmap.mmap:
    if not path.is_file():
        problem = "is a folder, not a .tflite file" if path.is_dir() else "matches no file"
        raise InputError(f"{path} {problem}.", "Name a .tflite file, or a pattern of them.")
    try:
        with path.open("rb") as file:
            head = file.read(256)
            if head[4:8] != b"TFL3":
                raise not_a_model(path, head)
            return _StrictMap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the file.") from error


class _StrictMap(mmap.mmap):
    def __getitem__(self, index: Any) -> Any:
        # A plain slice would quietly shorten a string that the end of the file cuts off.
        if isinstance(index, slice) and (index.stop or 0) >= len(self):
            raise IndexError("past the end")
        return super().__getitem__(index)
