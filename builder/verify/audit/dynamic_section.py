"""Follows a library's dynamic section to its symbols and versions, as the loader does."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from builder.verify.audit.elf_file import ElfFile, Symbol, UnreadableElfError

_PT_DYNAMIC = 2
_VERSION_INDEX_MASK = 0x7FFF  # The top bit marks a version as hidden.
_NO_VERSION = 1
_VER_FLG_WEAK = 2
_DF_1_PIE = 0x08000000


class Tag(IntEnum):
    """The ELF specification has these names with DT_ before them."""

    NULL = 0
    NEEDED = 1
    HASH = 4
    STRTAB = 5
    SYMTAB = 6
    RELA = 7
    SONAME = 14
    RPATH = 15
    REL = 17
    JMPREL = 23
    RUNPATH = 29
    GNU_HASH = 0x6FFFFEF5
    VERSYM = 0x6FFFFFF0
    FLAGS_1 = 0x6FFFFFFB
    VERDEF = 0x6FFFFFFC
    VERNEED = 0x6FFFFFFE


_TABLES = (
    *(Tag.HASH, Tag.GNU_HASH, Tag.STRTAB, Tag.VERSYM, Tag.VERDEF, Tag.VERNEED),
    *(Tag.REL, Tag.RELA, Tag.JMPREL),
)


class RequiredVersion(NamedTuple):
    library: str  # libc.so.6 is an example.
    name: str  # GLIBC_2.27 is an example.
    is_weak: bool  # The loader only warns if a weak version is missing.


class DynamicSection:
    def __init__(self, file: ElfFile) -> None:
        self._file = file
        self._values: defaultdict[int, list[int]] = defaultdict(list)
        for tag, value in _tags(file):
            self._values[tag].append(value)
        if not self._values[Tag.STRTAB] or not self._values[Tag.SYMTAB]:
            raise UnreadableElfError("it has no dynamic symbols")
        self._strings = self._offset(Tag.STRTAB)

    def texts(self, tag: Tag) -> list[str]:
        return [self._text(value) for value in self._values[tag]]

    def symbols(self) -> Iterator[Symbol]:
        start = self._offset(Tag.SYMTAB)
        return self._file.global_symbols(start, self._symbol_count(), self._strings)

    def required_versions(self) -> dict[int, RequiredVersion]:
        """Map the index by which a symbol refers to a version to that version."""
        versions: dict[int, RequiredVersion] = {}
        if not self._values[Tag.VERNEED]:
            return versions
        for start, (file_name, first) in self._linked_list("4xIII", self._offset(Tag.VERNEED)):
            library = self._text(file_name)
            for _, (flags, index, name) in self._linked_list("4xHHII", start + first):
                version = RequiredVersion(library, self._text(name), bool(flags & _VER_FLG_WEAK))
                versions[index & _VERSION_INDEX_MASK] = version
        return versions

    def defined_versions(self) -> Iterator[str]:
        if self._values[Tag.VERDEF]:
            for start, (first_name,) in self._linked_list("12xII", self._offset(Tag.VERDEF)):
                yield self._text(self._file.entry("I", start + first_name)[0])

    def is_program(self) -> bool:
        """Only this flag tells a position-independent program from a library."""
        return any(flags & _DF_1_PIE for flags in self._values[Tag.FLAGS_1])

    def version_indexes(self, symbols: list[Symbol]) -> Iterator[int]:
        start = self._offset(Tag.VERSYM) if self._values[Tag.VERSYM] else None
        for symbol in symbols:
            if start is None:
                yield _NO_VERSION
            else:
                yield self._file.entry("H", start + 2 * symbol.number)[0] & _VERSION_INDEX_MASK

    def _linked_list(self, layout: str, offset: int) -> Iterator[tuple[int, list[int]]]:
        """Each entry ends with the distance to the next. The loader ignores the stated count."""
        distance = None
        while distance != 0:
            *fields, distance = self._file.entry(layout, offset)
            yield offset, fields
            offset += distance

    def _symbol_count(self) -> int:
        """No tag holds this count, but a hash table implies it."""
        if self._values[Tag.GNU_HASH] and (count := self._count_by_gnu_hash()):
            return count
        if self._values[Tag.HASH]:
            word = self._file.word if self._file.machine == "EM_S390" else "I"
            _bucket_count, count = self._file.entry(word * 2, self._offset(Tag.HASH))
            return int(count)
        # Nothing is exported, so nothing is hashed. The symbols end where another table starts.
        start = self._values[Tag.SYMTAB][-1]
        later = [address for tag in _TABLES for address in self._values[tag] if address > start]
        return (min(later, default=start) - start) // self._file.symbol_bytes

    def _count_by_gnu_hash(self) -> int:
        """The last symbol ends the chain that starts latest. Return 0 for an empty table."""
        start = self._offset(Tag.GNU_HASH)
        bucket_count, first_hashed, filter_words = self._file.entry("III4x", start)
        buckets = start + 16 + filter_words * self._file.bits // 8
        (last,) = max(self._file.table("I", buckets, bucket_count), default=(0,))
        if last < max(first_hashed, 1):
            return 0
        chains = buckets + 4 * bucket_count
        # An odd number ends a chain.
        while self._file.entry("I", chains + 4 * (last - first_hashed))[0] % 2 == 0:
            last += 1
        return int(last) + 1

    def _offset(self, tag: Tag) -> int:
        return self._file.offset_of(self._values[tag][-1])

    def _text(self, index: int) -> str:
        return self._file.text(self._strings + index)


def _tags(file: ElfFile) -> Iterator[tuple[int, int]]:
    segment = next((each for each in file.segments if each.type == _PT_DYNAMIC), None)
    if segment is None or not segment.file_size:
        raise UnreadableElfError("it has no dynamic section")
    offset = file.offset_of(segment.address)
    while True:
        tag, value = file.entry(file.word * 2, offset)
        if tag == Tag.NULL:
            return
        yield tag, value
        offset += 2 * file.bits // 8
