"""Reads from a library's line tables which source files have code that survived the link.

A table names every file that was compiled, so its program must be run to tell which were kept.
pyelftools reads the headers. It would take many seconds over the programs, whose rows it builds.
"""

import io
import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from elftools.dwarf.structs import DWARFStructs
from elftools.elf.constants import SH_FLAGS

# These opcodes, and their names, are those of the DWARF specification.
_EXTENDED_OPCODE = 0
_DW_LNS_COPY = 1
_DW_LNS_SET_FILE = 4
_DW_LNS_FIXED_ADVANCE_PC = 9
_DW_LNE_END_SEQUENCE = 1
_DW_LNE_SET_ADDRESS = 2

_LENGTH_BYTES = 4  # A table opens with its length, which does not count these.


def linked_source_files(debug_file: Any) -> set[str]:
    """Return the paths, as the compiler saw them, for an `ELFFile` of debug symbols."""
    tables = _section_bytes(debug_file, ".debug_line")
    strings = _section_bytes(debug_file, ".debug_line_str")
    code = [
        range(section["sh_addr"], section["sh_addr"] + section["sh_size"])
        for section in debug_file.iter_sections()
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
    ]
    structs: Any = DWARFStructs(
        little_endian=True, dwarf_format=32, address_size=debug_file.elfclass // 8
    )
    paths = set()
    stream = io.BytesIO(tables)
    while (start := stream.tell()) < len(tables):
        header = structs.Dwarf_lineprog_header.parse_stream(stream)
        program = stream.read(start + _LENGTH_BYTES + header.unit_length - stream.tell())
        for number in set(_files_with_code(program, header, code)):
            paths.add(_path_of(number, header, strings))
    return paths


def _section_bytes(elf: Any, name: str) -> bytes:
    section = elf.get_section_by_name(name)
    return section.data() if section else b""


def _files_with_code(program: bytes, header: Any, code: Sequence[range]) -> Iterator[int]:
    """Yield the file's number for each row that lies in the library's code.

    The linker leaves the rows of a function that it dropped, and gives them an address elsewhere.
    """
    first_special_opcode = header.opcode_base
    operand_counts = list(header.standard_opcode_lengths)
    file, is_kept = 1, False
    stream = iter(program)
    for opcode in stream:
        if opcode >= first_special_opcode or opcode == _DW_LNS_COPY:
            if is_kept:
                yield file
        elif opcode == _DW_LNS_SET_FILE:
            file = _read_number(stream)
        elif opcode == _EXTENDED_OPCODE:
            extended, *operand = (next(stream) for _ in range(_read_number(stream)))
            if extended == _DW_LNE_SET_ADDRESS:
                address = int.from_bytes(operand, "little")
                is_kept = any(address in addresses for addresses in code)
            elif extended == _DW_LNE_END_SEQUENCE:
                file, is_kept = 1, False
        elif opcode == _DW_LNS_FIXED_ADVANCE_PC:
            # This is the one operand that has a fixed size.
            next(stream), next(stream)
        else:
            for _ in range(operand_counts[opcode - 1]):
                _read_number(stream)


def _read_number(stream: Iterator[int]) -> int:
    """Read a number in LEB128: seven bits to a byte, whose top bit says that more follow."""
    number = shift = 0
    for byte in stream:
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
        shift += 7
    return number


def _path_of(number: int, header: Any, strings: bytes) -> str:
    def text(value: bytes | int) -> str:
        """A name is given in place, or as its offset in the section of strings."""
        if isinstance(value, int):
            value = strings[value : strings.index(b"\0", value)]
        return value.decode(errors="replace")

    if header.version >= 5:
        entry = header.file_names[number]
        # Folder 0 is where the compiler ran, and the others start from it.
        folder_numbers = sorted({0, entry.DW_LNCT_directory_index})
        folders = [header.directories[each] for each in folder_numbers]
        parts = [each.DW_LNCT_path for each in (*folders, entry)]
    else:
        # Before DWARF 5 both lists count from 1, and folder 0 is not named.
        entry = header.file_entry[number - 1]
        parts = [[b".", *header.include_directory][entry.dir_index], entry.name]
    return posixpath.normpath(posixpath.join(*map(text, parts)))
