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
ET_DYN = 3
PT_LOAD = 1
PT_DYNAMIC = 2
PT_NOTE = 4
PT_GNU_STACK = 0x6474E551
PT_GNU_RELRO = 0x6474E552
DT_NEEDED = 1
DT_HASH = 4
DT_STRTAB = 5
DT_SYMTAB = 6
DT_SONAME = 14
DT_RPATH = 15
DT_RUNPATH = 29
DT_GNU_HASH = 0x6FFFFEF5
DT_VERSYM = 0x6FFFFFF0
DT_VERNEED = 0x6FFFFFFE
NT_GNU_BUILD_ID = 3
SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_STRTAB = 3
SHT_HASH = 5
SHT_DYNAMIC = 6
SHT_NOTE = 7
SHT_NOBITS = 8
SHT_DYNSYM = 11
SHT_GNU_HASH = 0x6FFFFFF6
SHT_GNU_VERNEED = 0x6FFFFFFE
SHT_GNU_VERSYM = 0x6FFFFFFF
SHT_ARM_ATTRIBUTES = 0x70000003
SHN_UNDEF = 0
SHN_ABS = 0xFFF1
ARM_HARD_FLOAT = 0x05000400
ARM_SOFT_FLOAT = 0x05000200
SEGMENT_FLAGS = {"rw": 6, "rx": 5, "rwx": 7}

# The loader finds each of these tables through a tag.
TAGS_OF_SECTIONS = {
    SHT_STRTAB: DT_STRTAB,
    SHT_DYNSYM: DT_SYMTAB,
    SHT_HASH: DT_HASH,
    SHT_GNU_HASH: DT_GNU_HASH,
    SHT_GNU_VERSYM: DT_VERSYM,
    SHT_GNU_VERNEED: DT_VERNEED,
}

# A symbol's binding and its type share one byte.
LOCAL_FUNCTION = 0x02
LOCAL_FILE = 0x04
GLOBAL_FUNCTION = 0x12

BODY_START = 448  # This leaves room for the file's header and for six segments' headers.

# Section 0 is always empty. One table of strings comes next, and serves all the others.
STRINGS_SECTION = 1
FIRST_OWN_SECTION = 2

# Version 1 means that a symbol has no version, so the real ones start after it.
NO_VERSION = 1
FIRST_VERSION = 2


@dataclass(frozen=True)
class Machine:
    number: int
    bits: int = 64
    byte_order: str = "<"
    flags: int = 0
    arm_cpu_arch: int | None = None

    def pack(self, layout, *values):
        """Pack as `struct` does. W is a number as wide as an address."""
        word = "Q" if self.bits == 64 else "I"
        return struct.pack(self.byte_order + layout.replace("W", word), *values)


MACHINES = {
    "aarch64": Machine(183),
    "x86_64": Machine(62),
    "i686": Machine(3, 32),
    "armv6l": Machine(40, 32, flags=ARM_HARD_FLOAT, arm_cpu_arch=6),
    "armv7l": Machine(40, 32, flags=ARM_HARD_FLOAT, arm_cpu_arch=10),
    "armel": Machine(40, 32, flags=ARM_SOFT_FLOAT, arm_cpu_arch=10),
    "riscv64": Machine(243, flags=5),
    "ppc64le": Machine(21),
    "ppc64": Machine(21, byte_order=">"),
    "s390x": Machine(22, byte_order=">"),
    "hexagon": Machine(164, 32),
}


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
    soname=None,
    rpath=None,
    runpath=None,
    stack="rw",
    hash_style="gnu",
    relro_end=None,
):
    """Make a shared library. Each import is `name`, `name@VERSION` or `name@VERSION@library`.

    A version with no library comes from the first of `needed`. With `stack=None`, the library
    does not say what kind of stack it wants.
    """
    target = MACHINES[machine]
    strings = StringTable()
    symbols = [_symbol(target, 0, 0, SHN_UNDEF)]
    version_indexes = {}
    version_of_each_symbol = [0]
    for entry in imports:
        name, _, version = entry.partition("@")
        symbols.append(_symbol(target, strings.add(name), GLOBAL_FUNCTION, SHN_UNDEF))
        if version:
            version_indexes.setdefault(version, FIRST_VERSION + len(version_indexes))
        version_of_each_symbol.append(version_indexes.get(version, NO_VERSION))
    for name in exports:
        # Any section will do, since only being defined matters.
        symbols.append(_symbol(target, strings.add(name), GLOBAL_FUNCTION, STRINGS_SECTION))
        version_of_each_symbol.append(NO_VERSION)

    table = b"".join(symbols)
    sections = [
        Section(".dynsym", SHT_DYNSYM, table, STRINGS_SECTION, info=1, entry_size=len(symbols[0])),
        _hash_section(target, hash_style, len(symbols), len(exports)),
    ]
    if version_indexes:
        indexes = b"".join(target.pack("H", index) for index in version_of_each_symbol)
        needs = _version_needs(target, strings, needed[0], version_indexes)
        sections += [
            Section(".gnu.version_r", SHT_GNU_VERNEED, needs, STRINGS_SECTION, len(needs) // 32),
            Section(".gnu.version", SHT_GNU_VERSYM, indexes, FIRST_OWN_SECTION, entry_size=2),
        ]
    if android_api:
        note = target.pack("III8sI", 8, 4, 1, b"Android", android_api)
        sections.append(Section(".note.android.ident", SHT_NOTE, note))
    if build_id:
        note = target.pack("III4s", 4, len(build_id), NT_GNU_BUILD_ID, b"GNU") + build_id
        sections.append(Section(".note.gnu.build-id", SHT_NOTE, note))
    if target.arm_cpu_arch:
        sections.append(_arm_attributes(target))

    texts = [(DT_NEEDED, name) for name in needed]
    texts += [(DT_SONAME, soname), (DT_RPATH, rpath), (DT_RUNPATH, runpath)]
    tags = [(tag, strings.add(text)) for tag, text in texts if text]
    return _elf_file(target, strings, sections, alignment, tags, stack, relro_end)


def debug_symbols(symbols):
    """Make a file of debug symbols, in which each symbol follows its file's name, as from lld."""
    target = MACHINES["aarch64"]
    strings = StringTable()
    sections = [Section(".text", SHT_PROGBITS, b""), Section(".bss", SHT_NOBITS, b"")]
    indexes = {section.name: index for index, section in enumerate(sections, FIRST_OWN_SECTION)}
    table = _symbol(target, 0, 0, SHN_UNDEF)
    entry_size = len(table)
    for number, symbol in enumerate(symbols, 1):
        if symbol.file:
            table += _symbol(target, strings.add(symbol.file), LOCAL_FILE, SHN_ABS)
        table += _symbol(
            target,
            strings.add(symbol.name),
            LOCAL_FUNCTION if symbol.file else GLOBAL_FUNCTION,
            indexes.get(symbol.section, SHN_UNDEF),
            address=symbol.address or number << 20,
            size=symbol.size,
        )
    sections.append(Section(".symtab", SHT_SYMTAB, table, STRINGS_SECTION, entry_size=entry_size))
    return _elf_file(target, strings, sections, alignment=16384)


def static_library(*object_files):
    """Put files, such as those from `debug_symbols`, into an ar archive."""
    members = (
        f"{'a.o/':48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2)
        for content in object_files
    )
    return b"!<arch>\n" + b"".join(members)


def _symbol(target, name_offset, binding_and_type, section, address=0, size=0):
    if target.bits == 64:
        return target.pack("IBxHQQ", name_offset, binding_and_type, section, address, size)
    return target.pack("IIIBxH", name_offset, address, size, binding_and_type, section)


def _hash_section(target, style, symbol_count, export_count):
    """Make a table with one bucket. It gives the number of symbols, but has no true hashes."""
    if style == "sysv":
        counts = target.pack("II", 1, symbol_count)
        return Section(".hash", SHT_HASH, counts + bytes(4 + 4 * symbol_count), FIRST_OWN_SECTION)
    first = symbol_count - export_count if export_count else 0
    table = target.pack("IIIIWI", 1, first or 1, 1, 0, 0, first)
    if export_count:
        table += bytes(4 * (export_count - 1)) + target.pack("I", 1)
    return Section(".gnu.hash", SHT_GNU_HASH, table, FIRST_OWN_SECTION)


def _version_needs(target, strings, usual_provider, version_indexes):
    """Give each version an entry for its library, followed by one for itself."""
    needs = []
    for number, (version, index) in enumerate(version_indexes.items(), 1):
        name, _, provider = version.partition("@")
        to_next = 32 if number < len(version_indexes) else 0
        needs.append(
            target.pack("HHIII", 1, 1, strings.add(provider or usual_provider), 16, to_next)
        )
        needs.append(target.pack("IHHII", 0, 0, index, strings.add(name), 0))
    return b"".join(needs)


def _arm_attributes(target):
    # Tag 5 is the processor's name, and tag 6 its architecture.
    attributes = b"\5any\0\6" + bytes([target.arm_cpu_arch])
    for_the_file = b"\1" + target.pack("I", 5 + len(attributes)) + attributes
    content = b"A" + target.pack("I", 10 + len(for_the_file)) + b"aeabi\0" + for_the_file
    return Section(".ARM.attributes", SHT_ARM_ATTRIBUTES, content)


def _elf_file(target, strings, own_sections, alignment, tags=None, stack=None, relro_end=None):
    """Lay out the headers of the file and its segments, the sections, and the sections' headers.

    One segment loads it all at address 0, so each address is also an offset in the file.
    """
    sections = [Section(".dynstr", SHT_STRTAB, strings.content), *own_sections]
    if tags is not None:
        sections.append(Section(".dynamic", SHT_DYNAMIC, b"", STRINGS_SECTION))
    name_offsets = [strings.add(section.name) for section in sections]
    body = b""
    segments = []
    table_tags = []
    section_headers = [target.pack("IIWWWWIIWW", *[0] * 10)]
    for section, name_offset in zip(sections, name_offsets, strict=True):
        body += bytes(-len(body) % 8)
        offset = BODY_START + len(body)
        if section.type in TAGS_OF_SECTIONS:
            table_tags.append((TAGS_OF_SECTIONS[section.type], offset))
        if section.type == SHT_DYNAMIC:
            entries = [*tags, *table_tags, (0, 0)]
            section.content = b"".join(target.pack("WW", *entry) for entry in entries)
            segments.append(_segment(target, PT_DYNAMIC, "rw", offset, len(section.content), 8))
        if section.type == SHT_NOTE:
            segments.append(_segment(target, PT_NOTE, "rw", offset, len(section.content), 4))
        section_headers.append(_section_header(target, section, name_offset, offset))
        body += section.content
    body_end = BODY_START + len(body)
    segments.insert(0, _segment(target, PT_LOAD, "rx", 0, body_end, alignment))
    if stack:
        segments.append(_segment(target, PT_GNU_STACK, stack, 0, 0, 16))
    if relro_end:
        segments.append(_segment(target, PT_GNU_RELRO, "rw", 0, relro_end, 1))

    header_size = 64 if target.bits == 64 else 52
    header = b"\x7fELF" + bytes([target.bits // 32, 1 if target.byte_order == "<" else 2, 1])
    header = header.ljust(16, b"\0") + target.pack("HHI", ET_DYN, target.number, 1)
    header += target.pack("WWWIH", 0, header_size, body_end, target.flags, header_size)
    header += target.pack("HH", len(segments[0]), len(segments))
    header += target.pack("HHH", len(section_headers[0]), len(section_headers), STRINGS_SECTION)
    headers = (header + b"".join(segments)).ljust(BODY_START, b"\0")
    return headers + body + b"".join(section_headers)


def _segment(target, segment_type, permissions, offset, size, alignment):
    flags = SEGMENT_FLAGS[permissions]
    place = (offset, offset, offset, size, size)
    if target.bits == 64:
        return target.pack("II6Q", segment_type, flags, *place, alignment)
    return target.pack("8I", segment_type, *place, flags, alignment)


def _section_header(target, section, name_offset, offset):
    header = target.pack(
        "IIWWWW", name_offset, section.type, 0, offset, offset, len(section.content)
    )
    return header + target.pack("IIWW", section.link, section.info, 4, section.entry_size)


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
