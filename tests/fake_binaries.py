"""Tiny ELF libraries and Java classes, written byte by byte so that a test can break one thing."""

import struct
from dataclasses import dataclass

from builder.artifacts.packing import zip_bytes

C_API = [
    "TfLiteModelCreate",
    "TfLiteInterpreterCreate",
    "TfLiteInterpreterAllocateTensors",
    "TfLiteInterpreterInvoke",
    "TfLiteTensorCopyFromBuffer",
    "TfLiteInterpreterDelete",
]
JAVA_PACKAGE = "org/tensorflow/lite/"
JAVA_API = (
    "DataType",
    "Delegate",
    "InterpreterApi",
    "Tensor",
    "TensorFlowLite",
    "nnapi/NnApiDelegate",
)

# These numbers, and their names, are those of the ELF specification.
MACHINES = {"aarch64": 183, "x86_64": 62}
ET_DYN = 3
PT_LOAD = 1
DT_NEEDED = 1
NT_GNU_BUILD_ID = 3
SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_STRTAB = 3
SHT_DYNAMIC = 6
SHT_NOTE = 7
SHT_NOBITS = 8
SHT_DYNSYM = 11
SHT_GNU_VERNEED = 0x6FFFFFFE
SHT_GNU_VERSYM = 0x6FFFFFFF
SHN_UNDEF = 0
SHN_ABS = 0xFFF1

# A symbol's binding and its type share one byte.
LOCAL_FUNCTION = 0x02
LOCAL_FILE = 0x04
GLOBAL_FUNCTION = 0x12

FILE_HEADER_SIZE = 64
SEGMENT_HEADER_SIZE = 56
SECTION_HEADER_SIZE = 64
SYMBOL_SIZE = 24

# Section 0 is always empty. One table of strings comes next, and serves all the others.
STRINGS_SECTION = 1
FIRST_OWN_SECTION = 2

# Version 1 means that a symbol has no version, so the real ones start after it.
NO_VERSION = 1
FIRST_VERSION = 2


@dataclass
class Section:
    name: str
    type: int
    content: bytes
    link: int = 0
    info: int = 0
    entry_size: int = 0


@dataclass
class Symbol:
    """An entry for `debug_symbols`. One with no source file is global."""

    name: str
    size: int
    file: str | None = None
    address: int | None = None  # By default, each symbol has an address of its own.
    section: str = ".text"


class StringTable:
    def __init__(self):
        self.content = bytearray(b"\0")

    def add(self, text):
        offset = len(self.content)
        self.content.extend(text.encode() + b"\0")
        return offset


def library(
    machine="aarch64",
    needed=("libc.so",),
    imports=(),
    exports=(),
    alignment=16384,
    android_api=None,
    build_id=None,
):
    """Make a 64-bit shared library. Each import is `name` or `name@VERSION`."""
    strings = StringTable()
    symbols = bytes(SYMBOL_SIZE)
    version_indexes = {}
    version_of_each_symbol = [0]
    for entry in imports:
        name, _, version = entry.partition("@")
        symbols += _symbol(strings.add(name), GLOBAL_FUNCTION, SHN_UNDEF)
        if version:
            version_indexes.setdefault(version, FIRST_VERSION + len(version_indexes))
        version_of_each_symbol.append(version_indexes.get(version, NO_VERSION))
    for name in exports:
        # Any section will do, since only being defined matters.
        symbols += _symbol(strings.add(name), GLOBAL_FUNCTION, STRINGS_SECTION)
        version_of_each_symbol.append(NO_VERSION)

    tags = b"".join(struct.pack("<QQ", DT_NEEDED, strings.add(name)) for name in needed)
    end_of_tags = bytes(16)
    sections = [
        Section(".dynsym", SHT_DYNSYM, symbols, STRINGS_SECTION, info=1, entry_size=SYMBOL_SIZE),
        Section(".dynamic", SHT_DYNAMIC, tags + end_of_tags, STRINGS_SECTION, entry_size=16),
    ]
    if version_indexes:
        sections += _version_sections(strings, needed[0], version_indexes, version_of_each_symbol)
    if android_api:
        note = struct.pack("<III8sI", 8, 4, 1, b"Android", android_api)
        sections.append(Section(".note.android.ident", SHT_NOTE, note))
    if build_id:
        note = struct.pack("<III4s", 4, len(build_id), NT_GNU_BUILD_ID, b"GNU") + build_id
        sections.append(Section(".note.gnu.build-id", SHT_NOTE, note))
    return _elf_file(strings, sections, machine, alignment)


def debug_symbols(symbols):
    """Make a file of debug symbols, in which each symbol follows its file's name, as from lld."""
    strings = StringTable()
    sections = [Section(".text", SHT_PROGBITS, b""), Section(".bss", SHT_NOBITS, b"")]
    indexes = {section.name: index for index, section in enumerate(sections, FIRST_OWN_SECTION)}
    table = bytes(SYMBOL_SIZE)
    for number, symbol in enumerate(symbols, 1):
        if symbol.file:
            table += _symbol(strings.add(symbol.file), LOCAL_FILE, SHN_ABS)
        table += _symbol(
            strings.add(symbol.name),
            LOCAL_FUNCTION if symbol.file else GLOBAL_FUNCTION,
            indexes.get(symbol.section, SHN_UNDEF),
            address=symbol.address or number << 20,
            size=symbol.size,
        )
    sections.append(Section(".symtab", SHT_SYMTAB, table, STRINGS_SECTION, entry_size=SYMBOL_SIZE))
    return _elf_file(strings, sections, "aarch64", alignment=16384)


def _symbol(name_offset, binding_and_type, section, address=0, size=0):
    return struct.pack("<IBBHQQ", name_offset, binding_and_type, 0, section, address, size)


def _version_sections(strings, provider, version_indexes, version_of_each_symbol):
    """Say that every version comes from the library `provider`, and which each symbol has."""
    needs = struct.pack("<HHIII", 1, len(version_indexes), strings.add(provider), 16, 0)
    for version, index in version_indexes.items():
        needs += struct.pack("<IHHII", 0, 0, index, strings.add(version), 16)
    per_symbol = b"".join(struct.pack("<H", index) for index in version_of_each_symbol)
    return [
        Section(".gnu.version_r", SHT_GNU_VERNEED, needs, STRINGS_SECTION, info=1),
        Section(".gnu.version", SHT_GNU_VERSYM, per_symbol, FIRST_OWN_SECTION, entry_size=2),
    ]


def _elf_file(strings, own_sections, machine, alignment):
    """Lay out the file's header, one segment that loads it all, the sections and their headers."""
    sections = [Section(".dynstr", SHT_STRTAB, strings.content), *own_sections]
    name_offsets = [strings.add(section.name) for section in sections]
    body_start = FILE_HEADER_SIZE + SEGMENT_HEADER_SIZE
    body = b""
    section_headers = bytes(SECTION_HEADER_SIZE)
    for section, name_offset in zip(sections, name_offsets, strict=True):
        section_headers += _section_header(section, name_offset, body_start + len(body))
        body += section.content
    body_end = body_start + len(body)

    header = b"\x7fELF\2\1\1".ljust(16, b"\0")  # It is 64-bit and little-endian.
    header += struct.pack("<HHI", ET_DYN, MACHINES[machine], 1)
    header += struct.pack("<QQQIH", 0, FILE_HEADER_SIZE, body_end, 0, FILE_HEADER_SIZE)
    header += struct.pack("<HH", SEGMENT_HEADER_SIZE, 1)
    header += struct.pack("<HHH", SECTION_HEADER_SIZE, len(sections) + 1, STRINGS_SECTION)
    segment = struct.pack("<IIQQQQQQ", PT_LOAD, 5, 0, 0, 0, body_end, body_end, alignment)
    return header + segment + body + section_headers


def _section_header(section, name_offset, offset):
    header = struct.pack("<IIQQ", name_offset, section.type, 0, 0)
    header += struct.pack("<QQ", offset, len(section.content))
    return header + struct.pack("<IIQQ", section.link, section.info, 4, section.entry_size)


def java_class(name, methods=(), native=(), uses=(), release=8):
    """Make a class file with these plain and native methods, which refers to the classes `uses`."""
    public = 0x0001
    public_native = 0x0101
    constants = []

    def add_text(text):
        constants.append(struct.pack(">BH", 1, len(text)) + text.encode())
        return len(constants)

    def add_class(class_name):
        constants.append(struct.pack(">BH", 7, add_text(class_name)))
        return len(constants)

    own_index = add_class(name)
    parent_index = add_class("java/lang/Object")
    for used in uses:
        add_class(used)
    method_table = []
    for method in (*methods, *native):
        flags = public_native if method in native else public
        method_table.append(struct.pack(">HHHH", flags, add_text(method), add_text("()V"), 0))

    # The zeros are the minor version, and the counts of interfaces, fields and attributes.
    return (
        struct.pack(">IHHH", 0xCAFEBABE, 0, 44 + release, len(constants) + 1)
        + b"".join(constants)
        + struct.pack(">HHHHHH", public, own_index, parent_index, 0, 0, len(method_table))
        + b"".join(method_table)
        + struct.pack(">H", 0)
    )


def runtime_library(machine):
    """Make a Linux library that passes the audit of a wheel, a jar and a C library."""
    return library(
        machine,
        needed=["libc.so.6"],
        imports=["memcpy@GLIBC_2.17"],
        exports=["PyInit__pywrap_tensorflow_interpreter_wrapper", *C_API],
        build_id=machine.encode().ljust(8),
    )


def java_classes_jar():
    """Make a jar with every class and method that the audit requires."""
    methods = dict.fromkeys((*JAVA_API, "InterpreterFactoryImpl", "nnapi/NnApiDelegateImpl"), ())
    methods["Interpreter"] = ("runSignature", "getSignatureKeys")
    files = {}
    for name, own_methods in methods.items():
        files[f"{JAVA_PACKAGE}{name}.class"] = java_class(JAVA_PACKAGE + name, own_methods)
    return zip_bytes(files)
