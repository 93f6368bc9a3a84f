"""What the dynamic loader would see in a shared library."""

import io
from dataclasses import dataclass
from typing import Any

from elftools.elf.elffile import ELFFile

MAGIC = b"\x7fELF"


class UnreadableElfError(ValueError):
    pass


@dataclass(frozen=True)
class Import:
    name: str
    version: str | None
    weak: bool


@dataclass(frozen=True)
class Elf:
    machine: str
    bits: int
    soname: str | None
    needed: tuple[str, ...]
    versions: frozenset[str]  # required of other libraries, such as GLIBC_2.27
    imports: tuple[Import, ...]
    exports: frozenset[str]
    load_segments: tuple[tuple[int, int, int], ...]  # alignment, file offset, address
    build_id: str | None
    android_api: int | None  # from the note that the NDK's start-up files add

    def newest(self, prefix: str) -> tuple[int, ...]:
        """The newest required version of a family, such as GLIBC."""
        numbers = (version.removeprefix(f"{prefix}_").split(".") for version in self.versions)
        return max((tuple(map(int, n)) for n in numbers if all(map(str.isdigit, n))), default=())


def read_elf(data: bytes) -> Elf:
    try:
        return _read(ELFFile(io.BytesIO(data)))
    except Exception as error:  # on damaged input the parser raises almost anything
        raise UnreadableElfError(f"is not a readable ELF library ({error})") from error


def build_id(data: bytes) -> str | None:
    """Also works on a file of debug symbols, which has notes and little else."""
    return _notes(ELFFile(io.BytesIO(data)))[0]


def _read(elf: Any) -> Elf:
    loads = [segment.header for segment in elf.iter_segments("PT_LOAD")]
    if any(load.p_offset + load.p_filesz > elf.stream_len for load in loads):
        raise ValueError("it is truncated")
    tags = list(_section(elf, "SHT_DYNAMIC", required=True).iter_tags())
    versions = {}
    if requirements := _section(elf, "SHT_GNU_verneed"):
        versions = {
            aux["vna_other"]: aux.name for _, auxes in requirements.iter_versions() for aux in auxes
        }
    symbol_versions = _section(elf, "SHT_GNU_versym")

    imports, exports = [], set()
    for number, symbol in enumerate(_section(elf, "SHT_DYNSYM", required=True).iter_symbols()):
        binding = symbol["st_info"]["bind"]
        if not symbol.name or binding == "STB_LOCAL":
            continue
        if symbol["st_shndx"] == "SHN_UNDEF":
            index = symbol_versions.get_symbol(number)["ndx"] if symbol_versions else None
            imports.append(Import(symbol.name, versions.get(index), binding == "STB_WEAK"))
        else:
            exports.add(symbol.name)

    identity, android_api = _notes(elf)
    return Elf(
        machine=str(elf["e_machine"]),
        bits=elf.elfclass,
        soname=next((tag.soname for tag in tags if tag.entry.d_tag == "DT_SONAME"), None),
        needed=tuple(tag.needed for tag in tags if tag.entry.d_tag == "DT_NEEDED"),
        versions=frozenset(versions.values()),
        imports=tuple(imports),
        exports=frozenset(exports),
        load_segments=tuple((load.p_align, load.p_offset, load.p_vaddr) for load in loads),
        build_id=identity,
        android_api=android_api,
    )


def _section(elf: Any, kind: str, *, required: bool = False) -> Any:
    section = next(elf.iter_sections(kind), None)
    if section is None and required:
        raise ValueError(f"it has no {kind} section")
    return section


def _notes(elf: Any) -> tuple[str | None, int | None]:
    identity = android_api = None
    for section in elf.iter_sections("SHT_NOTE"):
        for note in section.iter_notes():
            if note["n_name"] == "GNU" and note["n_type"] == "NT_GNU_BUILD_ID":
                identity = note["n_desc"]
            elif note["n_name"] == "Android" and section.name == ".note.android.ident":
                android_api = int.from_bytes(note["n_descdata"][:4], "little")
    return identity, android_api
