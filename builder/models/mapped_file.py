"""Gives checked access to a .tflite file that is mapped into memory.

The accessors that FlatBuffers generates trust every offset, and a damaged file can hold any.
"""

import mmap
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from builder.models.foreign import HEAD_BYTES, has_model_mark, not_a_model
from builder.support.allowance import Allowance
from builder.support.errors import InputError
from builder.support.input_files import bad_path, open_file
from builder.support.units import GIB, MIB

T = TypeVar("T")

# Tables may overlap, so a file's size is no bound on any of these.
MAX_TABLES = 150_000
"""Each tensor, node and buffer is a table. A large model may have more, by the next figure."""
BYTES_PER_EXTRA_TABLE = 4096
MAX_NUMBERS = 2_000_000
"""This limits the nodes' operands and the ports' dimensions."""
MAX_PORTS = 10_000
MAX_OP_CODES = 10_000
MAX_FLEX_OPTIONS = 4 * MIB
MAX_NAME_BYTES = 16 * 1024
MAX_BYTES_OF_NAMES = 4 * MIB
"""This limits the names that a summary keeps, as the figure before it limits each of them."""

DAMAGE_ERRORS = (struct.error, IndexError, TypeError, ValueError, OverflowError)
"""The accessors, and our own checks, raise these when an offset leads nowhere."""

_LARGEST_KEPT_IN_MEMORY = 16 * MIB
_ITEMS_BETWEEN_RELEASES = 8
_BYTES_PER_ITEM = 4
_LONGEST_STRING = 16 * MIB
_REMEDY = "Split the model, or export it again if it is corrupt."


class ModelBudget:
    """This bounds the work on one file of this size, which is a model or a bundle of them."""

    def __init__(self, path: Path, size: int) -> None:
        most_tables = MAX_TABLES + size // BYTES_PER_EXTRA_TABLE
        self.tables = _allowance(path, most_tables, "tensors, nodes and buffers")
        self.numbers = _allowance(path, MAX_NUMBERS, "operands and dimensions")
        self.names = _allowance(path, MAX_BYTES_OF_NAMES, "bytes of names")
        self.ports = _allowance(path, MAX_PORTS, "inputs and outputs")
        self.op_codes = _allowance(path, MAX_OP_CODES, "kinds of op")
        self.strings = _allowance(path, GIB, "bytes of text")
        self.flex_options = _allowance(path, MAX_FLEX_OPTIONS, "bytes of options for Flex ops")


class MappedFile:
    def __init__(self, path: Path, data: "_StrictMap", budget: ModelBudget) -> None:
        self.path = path
        self.data = data
        self.size = len(data)
        self._budget = budget
        self.ports = budget.ports
        self.op_codes = budget.op_codes
        self.flex_options = budget.flex_options
        self.data.strings = budget.strings
        can_release = hasattr(mmap, "MADV_DONTNEED")
        self._releases_pages = can_release and self.size > _LARGEST_KEPT_IN_MEMORY

    def _length(self, table: Any, field: str) -> int:
        length: int = getattr(table, f"{field}Length")()
        if length * _BYTES_PER_ITEM > self.size:
            raise ValueError("a vector is longer than the file")
        return length

    def numbers(self, table: Any, field: str) -> list[int]:
        """Read a vector of numbers, such as the `Inputs` of a node."""
        length = self._length(table, field)
        self._budget.numbers.spend(length)
        return getattr(table, f"{field}AsNumpy")().tolist() if length else []

    def name(self, raw: bytes | None) -> str:
        """Decode a name that the summary will keep."""
        raw = raw or b""
        _allowance(self.path, MAX_NAME_BYTES, "bytes in one name").spend(len(raw))
        self._budget.names.spend(len(raw))
        return raw.decode(errors="replace")

    def items(self, table: Any, field: str) -> Iterator[Any]:
        """Walk a vector of tables, such as the `Tensors` of a subgraph."""
        item_at: Callable[[int], Any] = getattr(table, field)
        length = self._length(table, field)
        self._budget.tables.spend(length)
        for index in range(length):
            yield item_at(index)
            # The kernel maps up to 2 MB of weights around each table. Hand them back.
            is_time = self._releases_pages and (index + 1) % _ITEMS_BETWEEN_RELEASES == 0
            if sys.platform != "win32" and is_time:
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


def map_path(path: Path) -> "_StrictMap":
    remedy = "Name a .tflite file, or a pattern of them."
    try:
        if path.is_dir() or not (path.exists() or path.is_symlink()):
            problem = "is a folder, not a .tflite file" if path.is_dir() else "matches no file"
            raise InputError(f"{path} {problem}.", remedy)
        with open_file(path, remedy) as file:
            return map_model(path, file)
    except OSError as error:
        unreadable = InputError(f"Cannot read {path}: {error.strerror}.", "Check the file.")
        raise bad_path(error) or unreadable from error


def map_model(path: Path, file: IO[bytes]) -> "_StrictMap":
    """Map an open file. The path only names it in an error."""
    head = file.read(HEAD_BYTES)
    if not has_model_mark(head):
        raise not_a_model(path, head)
    return _StrictMap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _allowance(path: Path, limit: int, what: str) -> Allowance:
    return Allowance(limit, f"{path} has more than {limit:,} {what}.", _REMEDY)


class _StrictMap(mmap.mmap):
    strings: Allowance

    def __getitem__(self, index: Any) -> Any:
        # The accessors take a slice only to copy a string.
        if isinstance(index, slice):
            length = index.stop - index.start
            # A plain slice would quietly shorten a string that the end of the file cuts off.
            if index.stop >= len(self) or length > _LONGEST_STRING:
                raise IndexError("past the end")
            self.strings.spend(length)
        return super().__getitem__(index)
