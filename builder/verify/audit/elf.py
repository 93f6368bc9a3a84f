"""Reads what the dynamic loader would see in a shared library."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from elftools.elf.elffile import ELFFile

ELF_MAGIC = b"\x7fELF"


class UnreadableElfError(ValueError):
    pass


@dataclass(frozen=True)
class ImportedSymbol:
    name: str
    version: str | None
    is_weak: bool  # The library loads even if nothing provides a weak symbol.


@dataclass(frozen=True)
class LoadSegment:
    """Describes a part of the file that the loader maps into memory."""

    alignment: int
    file_offset: int
    address: int


@dataclass(frozen=True)
class Elf:
    machine: str
    bits: int
    soname: str | None
    needed: tuple[str, ...]  # These are the libraries that it links against.
    required_versions: frozenset[str]  # GLIBC_2.27 is an example.
    imports: tuple[ImportedSymbol, ...]
    exports: frozenset[str]
    load_segments: tuple[LoadSegment, ...]
    build_id: str | None
    android_api: int | None  # The NDK's start-up files record this in a note.

    def newest_required(self, family: str) -> tuple[int, ...]:
        """Return the newest version that it needs of a family such as GLIBC, or () for none."""
        newest: tuple[int, ...] = ()
        for version in self.required_versions:
            if match := re.fullmatch(rf"{family}_([0-9]+(\.[0-9]+)*)", version):
                newest = max(newest, tuple(map(int, match[1].split("."))))
        return newest


def read_elf(content: bytes) -> Elf:
    try:
        return _read_library(ELFFile(io.BytesIO(content)))
    except Exception as error:  # On damaged input, the parser raises almost anything.
        raise UnreadableElfError(f"is not a readable ELF library ({error})") from error


def read_build_id(content: bytes) -> str | None:
    """Read only the build ID. Unlike `read_elf`, this works on a file of debug symbols too."""
    return _build_id(ELFFile(io.BytesIO(content)))


def _read_library(file: Any) -> Elf:
    segments = _load_segments(file)
    tags = list(_required_section(file, "SHT_DYNAMIC").iter_tags())
    versions = _required_versions(file)
    imports, exports = _dynamic_symbols(file, versions)
    return Elf(
        machine=str(file["e_machine"]),
        bits=file.elfclass,
        soname=next((tag.soname for tag in tags if tag.entry.d_tag == "DT_SONAME"), None),
        needed=tuple(tag.needed for tag in tags if tag.entry.d_tag == "DT_NEEDED"),
        required_versions=frozenset(versions.values()),
        imports=tuple(imports),
        exports=frozenset(exports),
        load_segments=tuple(segments),
        build_id=_build_id(file),
        android_api=_android_api(file),
    )


def _load_segments(file: Any) -> list[LoadSegment]:
    headers = [segment.header for segment in file.iter_segments("PT_LOAD")]
    if any(header.p_offset + header.p_filesz > file.stream_len for header in headers):
        raise ValueError("it is truncated")
    return [LoadSegment(header.p_align, header.p_offset, header.p_vaddr) for header in headers]


def _required_versions(file: Any) -> dict[int, str]:
    """Map the index by which a symbol refers to a version to that version's name."""
    versions = {}
    if section := _optional_section(file, "SHT_GNU_verneed"):
        for _library, entries in section.iter_versions():
            for entry in entries:
                versions[entry["vna_other"]] = entry.name
    return versions


def _dynamic_symbols(
    file: Any, versions: Mapping[int, str]
) -> tuple[list[ImportedSymbol], set[str]]:
    """Return the symbols that the library imports, and the names that it exports."""
    version_indexes = _optional_section(file, "SHT_GNU_versym")
    imports = []
    exports = set()
    for number, symbol in enumerate(_required_section(file, "SHT_DYNSYM").iter_symbols()):
        binding = symbol["st_info"]["bind"]
        if not symbol.name or binding == "STB_LOCAL":
            continue
        if symbol["st_shndx"] != "SHN_UNDEF":
            exports.add(symbol.name)
            continue
        version = None
        if version_indexes:
            version = versions.get(version_indexes.get_symbol(number)["ndx"])
        imports.append(ImportedSymbol(symbol.name, version, is_weak=binding == "STB_WEAK"))
    return imports, exports


def _build_id(file: Any) -> str | None:
    found = None
    for _section_name, note in _notes(file):
        if note["n_name"] == "GNU" and note["n_type"] == "NT_GNU_BUILD_ID":
            found = note["n_desc"]
    return found


def _android_api(file: Any) -> int | None:
    found = None
    for section_name, note in _notes(file):
        if note["n_name"] == "Android" and section_name == ".note.android.ident":
            found = int.from_bytes(note["n_descdata"][:4], "little")
    return found


def _notes(file: Any) -> Iterator[tuple[str, Any]]:
    for section in file.iter_sections("SHT_NOTE"):
        for note in section.iter_notes():
            yield section.name, note


def _optional_section(file: Any, section_type: str) -> Any:
    return next(file.iter_sections(section_type), None)


def _required_section(file: Any, section_type: str) -> Any:
    section = _optional_section(file, section_type)
    if section is None:
        raise ValueError(f"it has no {section_type} section")
    return section
