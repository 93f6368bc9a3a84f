"""Reads the symbols of the object files in static libraries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from builder.verify.audit.elf_file import ELF_MAGIC, ElfFile, UnreadableElfError
from builder.verify.audit.work_limit import WorkLimit

AR_MAGIC = b"!<arch>\n"

# In an ar archive, each member follows a header that states its size in decimal.
_HEADER_BYTES = 60
_SIZE_FIELD = slice(48, 58)
_STEPS_PER_MEMBER = 10

_SHT_SYMTAB = 2


@dataclass
class StaticCode:
    machines: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    referenced: set[str] = field(default_factory=set)


def read_static_libraries(archives: Iterable[bytes]) -> StaticCode:
    code = StaticCode()
    limit = WorkLimit()
    for archive in archives:
        for content in _object_files(archive, limit):
            _add_object_file(code, ElfFile(content, limit))
    return code


def _object_files(archive: bytes, limit: WorkLimit) -> Iterator[bytes]:
    if not archive.startswith(AR_MAGIC):
        raise UnreadableElfError("it does not start as an ar archive does")
    position = len(AR_MAGIC)
    while position < len(archive):
        limit.spend(_STEPS_PER_MEMBER)
        start = position + _HEADER_BYTES
        stated_size = archive[position:start][_SIZE_FIELD].strip()
        if not stated_size.isdigit() or start + int(stated_size) > len(archive):
            raise UnreadableElfError("a member is truncated, or its size is damaged")
        size = int(stated_size)
        # The other members are the archive's tables of symbols and of long names.
        if archive.startswith(ELF_MAGIC, start):
            # Copying is far quicker than reading names, but links can repeat one archive.
            limit.spend_on_text(size // 20)
            yield archive[start : start + size]
        padding = size % 2
        position = start + size + padding


def _add_object_file(code: StaticCode, file: ElfFile) -> None:
    code.machines.add(file.machine)
    sections = file.sections()
    for table in sections:
        if table.type != _SHT_SYMTAB:
            continue
        if table.link >= len(sections):
            raise UnreadableElfError("a table of symbols has no names")
        count = table.size // file.symbol_bytes
        names_offset = sections[table.link].file_offset
        for symbol in file.global_symbols(table.file_offset, count, names_offset):
            (code.defined if symbol.is_defined else code.referenced).add(symbol.name)
