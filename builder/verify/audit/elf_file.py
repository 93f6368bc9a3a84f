"""Reads the headers, tables and strings of an ELF file that nobody has vouched for.

pyelftools is not used for this. It trusts the counts in a file, finds tables through the section
headers that a loader ignores, and takes tens of microseconds for each symbol.
"""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from elftools.elf.enums import ENUM_E_MACHINE

from builder.verify.audit.work_limit import WorkLimit

ELF_MAGIC = b"\x7fELF"

_IDENTIFICATION_BYTES = 16
_BITS_BY_CLASS = {b"\1": 32, b"\2": 64}
_BYTE_ORDERS = {b"\1": "<", b"\2": ">"}
_MACHINE_NAMES = {number: name for name, number in ENUM_E_MACHINE.items()}

_PT_LOAD = 1
_PT_NOTE = 4
_STB_LOCAL = 0
_STB_WEAK = 2
_SHN_UNDEF = 0


class UnreadableElfError(ValueError):
    """The message is a clause about the file, such as "it is truncated"."""


class Segment(NamedTuple):
    type: int
    flags: int
    file_offset: int
    address: int
    file_size: int
    memory_size: int
    alignment: int

    @property
    def end_address(self) -> int:
        return self.address + self.memory_size


class Section(NamedTuple):
    type: int
    file_offset: int
    size: int
    link: int


class Symbol(NamedTuple):
    number: int
    name: str
    is_defined: bool
    is_weak: bool


class Note(NamedTuple):
    owner: bytes
    type: int
    content: bytes


class ElfFile:
    """Every read is checked against the end of the file, and counted against the limit."""

    def __init__(self, content: bytes, limit: WorkLimit) -> None:
        bits = _BITS_BY_CLASS.get(content[4:5])
        byte_order = _BYTE_ORDERS.get(content[5:6])
        if not content.startswith(ELF_MAGIC) or not bits or not byte_order:
            raise UnreadableElfError("it does not start as an ELF file does")
        self.content = content
        self.limit = limit
        self.bits = bits
        self.is_little_endian = byte_order == "<"
        self._byte_order = byte_order
        (
            self.type,
            machine,
            self._segments_offset,
            self._sections_offset,
            self.flags,
            self._segment_count,
            self._section_count,
        ) = self.entry(
            "HH4x8xQQI4xH2xH2x" if bits == 64 else "HH4x4xIII4xH2xH2x", _IDENTIFICATION_BYTES
        )
        self.machine = str(_MACHINE_NAMES.get(machine, f"EM_{machine}"))
        self.segments = self._read_segments()
        self.load_segments = [segment for segment in self.segments if segment.type == _PT_LOAD]

    @property
    def word(self) -> str:
        """Return the `struct` code of a number that is as wide as an address."""
        return "Q" if self.bits == 64 else "I"

    @property
    def symbol_bytes(self) -> int:
        return 24 if self.bits == 64 else 16

    def table(self, layout: str, offset: int, count: int) -> Iterator[tuple[Any, ...]]:
        """Read `count` entries, each laid out as in the `struct` module."""
        layout = self._byte_order + layout
        end = offset + count * struct.calcsize(layout)
        if end > len(self.content):
            raise UnreadableElfError("it is truncated, or a table runs past its end")
        self.limit.spend(count)
        return struct.iter_unpack(layout, memoryview(self.content)[offset:end])

    def entry(self, layout: str, offset: int) -> tuple[Any, ...]:
        self.limit.spend(1)
        return next(self.table(layout, offset, 1))

    def text(self, offset: int) -> str:
        end = self.content.find(b"\0", offset) if offset < len(self.content) else -1
        if end < 0:
            self.limit.spend_on_text(max(0, len(self.content) - offset))
            raise UnreadableElfError("a name runs past its end")
        self.limit.spend_on_text(end - offset)
        return self.content[offset:end].decode(errors="replace")

    def offset_of(self, address: int) -> int:
        """Find where in the file the loader gets the byte at an address."""
        self.limit.spend(len(self.load_segments))
        for segment in self.load_segments:
            if segment.address <= address < segment.address + segment.file_size:
                return segment.file_offset + address - segment.address
        raise UnreadableElfError("one of its tables is in no loaded segment")

    def sections(self) -> list[Section]:
        if not self._sections_offset:
            return []
        layout = "4xI16xQQI20x" if self.bits == 64 else "4xI8xIII12x"
        # A count that is too large for the file's header is the size of the first section.
        count = self._section_count or Section(*self.entry(layout, self._sections_offset)).size
        return [Section(*fields) for fields in self.table(layout, self._sections_offset, count)]

    def global_symbols(self, offset: int, count: int, strings_offset: int) -> Iterator[Symbol]:
        layout = "IBxH16x" if self.bits == 64 else "I8xBxH"
        for number, (name, info, section) in enumerate(self.table(layout, offset, count)):
            binding = info >> 4
            if name and binding != _STB_LOCAL:
                text = self.text(strings_offset + name)
                yield Symbol(number, text, section != _SHN_UNDEF, binding == _STB_WEAK)

    def notes(self) -> Iterator[Note]:
        """Read the notes up to any damage, because a library loads without them."""
        for segment in self.segments:
            if segment.type == _PT_NOTE:
                yield from self._notes_in(segment)

    def _notes_in(self, segment: Segment) -> Iterator[Note]:
        alignment = 8 if segment.alignment == 8 else 4
        end = min(segment.file_offset + segment.file_size, len(self.content))
        position = segment.file_offset
        header_bytes = 12
        while position + header_bytes <= end:
            owner_bytes, content_bytes, note_type = self.entry("III", position)
            start = position + _rounded_up(header_bytes + owner_bytes, alignment)
            if start + content_bytes > end:
                return
            self.limit.spend_on_text(owner_bytes + content_bytes)
            owner = self.content[position + header_bytes : start].rstrip(b"\0")
            yield Note(owner, note_type, self.content[start : start + content_bytes])
            position = start + _rounded_up(content_bytes, alignment)

    def _read_segments(self) -> list[Segment]:
        offset, count = self._segments_offset, self._segment_count
        if self.bits == 64:
            return [Segment(*fields) for fields in self.table("IIQQ8xQQQ", offset, count)]
        entries = self.table("III4xIIII", offset, count)
        return [
            Segment(segment_type, flags, file_offset, address, file_size, size, alignment)
            for segment_type, file_offset, address, file_size, size, flags, alignment in entries
        ]


def _rounded_up(size: int, alignment: int) -> int:
    return size + -size % alignment
