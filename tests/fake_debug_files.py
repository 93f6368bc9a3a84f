"""Tiny files of debug symbols with DWARF line tables, written byte by byte."""

import struct

CODE_ADDRESS = 0x10000
CODE_SIZE = 0x1000

# These numbers, and their names, are those of the ELF and DWARF specifications.
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_NOTE, SHT_NOBITS = 1, 2, 3, 7, 8
SHF_EXECINSTR = 4
PT_NOTE = 4
NT_GNU_BUILD_ID = 3
DW_LNS_COPY, DW_LNS_ADVANCE_LINE, DW_LNS_SET_FILE, DW_LNS_FIXED_ADVANCE_PC = 1, 3, 4, 9
DW_LNE_END_SEQUENCE, DW_LNE_SET_ADDRESS = 1, 2
DW_LNCT_PATH, DW_LNCT_DIRECTORY_INDEX = 1, 2
DW_FORM_STRING, DW_FORM_DATA1 = 0x08, 0x0B
OPERAND_COUNTS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])

STRINGS_SECTION, TEXT_SECTION = 1, 2


def debug_file(kept=(), dropped=(), symbols=(), imports=(), build_id=b"none", dwarf_version=5):
    """`kept` and `dropped` are source paths, and the linker has dropped the latter's code."""
    addresses = dict.fromkeys(dropped, 0) | dict.fromkeys(kept, CODE_ADDRESS)
    strings = bytearray(b"\0")

    def add_string(text):
        offset = len(strings)
        strings.extend(text.encode() + b"\0")
        return offset

    symbol_sections = dict.fromkeys(symbols, TEXT_SECTION) | dict.fromkeys(imports, 0)
    symbol_table = bytes(24) + b"".join(
        struct.pack("<IBBHQQ", add_string(name), 0, 0, section, 0, 0)
        for name, section in symbol_sections.items()
    )
    note = struct.pack("<III4s", 4, len(build_id), NT_GNU_BUILD_ID, b"GNU") + build_id
    sections = [
        (add_string(".strtab"), SHT_STRTAB, strings),
        (add_string(".text"), SHT_NOBITS, b""),
        (add_string(".note.gnu.build-id"), SHT_NOTE, note),
        (add_string(".symtab"), SHT_SYMTAB, symbol_table),
        (add_string(".debug_line"), SHT_PROGBITS, _line_table(addresses, dwarf_version)),
    ]
    return _elf_file(sections)


def _line_table(addresses, version):
    # These are the instruction's size, the operations in it, is_stmt, line_base and line_range.
    header = struct.pack("<BBBbBB", 1, 1, 1, -5, 14, len(OPERAND_COUNTS) + 1) + OPERAND_COUNTS
    names = [path.encode() + b"\0" for path in addresses]
    if version == 5:
        header += bytes([1, DW_LNCT_PATH, DW_FORM_STRING, 1]) + b".\0"
        header += bytes([2, DW_LNCT_PATH, DW_FORM_STRING, DW_LNCT_DIRECTORY_INDEX, DW_FORM_DATA1])
        header += _leb128(len(names) + 1)
        header += b"".join(name + b"\0" for name in [b"unused.cc\0", *names])
        start = struct.pack("<HBB", version, 8, 0)
    else:
        header += b"\0" + b"".join(name + bytes(3) for name in names) + b"\0"
        start = struct.pack("<H", version)
    program = b"".join(_function(*each) for each in enumerate(addresses.values(), start=1))
    table = start + struct.pack("<I", len(header)) + header + program
    return struct.pack("<I", len(table)) + table


def _function(file_number, address):
    """One row. A reader that mistook the operands before it for opcodes would change the file."""
    return b"".join(
        [
            bytes([DW_LNS_SET_FILE]) + _leb128(file_number) if file_number != 1 else b"",
            bytes([0, 9, DW_LNE_SET_ADDRESS]) + struct.pack("<Q", address),
            bytes([DW_LNS_ADVANCE_LINE, 0x80, DW_LNS_SET_FILE]),
            bytes([DW_LNS_FIXED_ADVANCE_PC, 0, DW_LNS_SET_FILE]),
            bytes([DW_LNS_COPY, 0, 1, DW_LNE_END_SEQUENCE]),
        ]
    )


def _leb128(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80, number >> 7])


def _elf_file(sections):
    """Lay out the file's header, the segment of notes, the sections and their headers."""
    header_size, segment_size = 64, 56
    body_start = header_size + segment_size
    body = segment = b""
    section_headers = bytes(64)
    for name, kind, content in sections:
        is_code = kind == SHT_NOBITS
        flags, size = (SHF_EXECINSTR, CODE_SIZE) if is_code else (0, len(content))
        section_headers += struct.pack("<IIQQ", name, kind, flags, CODE_ADDRESS * is_code)
        section_headers += struct.pack("<QQ", body_start + len(body), size)
        section_headers += struct.pack("<IIQQ", STRINGS_SECTION, 0, 4, 24)
        if kind == SHT_NOTE:
            offset = body_start + len(body)
            segment = struct.pack("<IIQQQQQQ", PT_NOTE, 0, offset, 0, 0, size, size, 4)
        body += content
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")  # It is 64-bit and little-endian.
    header += struct.pack("<HHI", 3, 183, 1)  # It is a shared library for aarch64.
    header += struct.pack("<QQQIH", 0, header_size, body_start + len(body), 0, header_size)
    header += struct.pack("<HHHHH", segment_size, 1, 64, len(sections) + 1, STRINGS_SECTION)
    return header + segment + body + section_headers
