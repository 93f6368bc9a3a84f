"""Reads what the dynamic loader would see in a shared library."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass

from builder.verify.audit.arm_attributes import ArmAttributes, read_arm_attributes
from builder.verify.audit.dynamic_section import DynamicSection, RequiredVersion, Tag
from builder.verify.audit.elf_file import ELF_MAGIC, ElfFile, Segment, UnreadableElfError
from builder.verify.audit.work_limit import WorkLimit

__all__ = ["ELF_MAGIC", "Elf", "ImportedSymbol", "UnreadableElfError", "read_build_id", "read_elf"]

_ET_DYN = 3
_PT_GNU_STACK = 0x6474E551
_PT_GNU_RELRO = 0x6474E552
_PF_X = 1
_BUILD_ID_NOTE = (b"GNU", 3)
_ANDROID_NOTE = (b"Android", 1)
_PROPERTY_NOTE = (b"GNU", 5)
_X86_LEVELS_NEEDED = struct.pack("<II", 0xC0008002, 4)  # This is the property's type and size.

# The checks go over these several times, so each costs more than the reading of it.
_STEPS_PER_LIBRARY = 500
_STEPS_PER_IMPORT = 5
_STEPS_PER_DEPENDENCY = 20


@dataclass(frozen=True)
class ImportedSymbol:
    name: str
    version: str | None
    provider: str | None  # A version also names the library that should have the symbol.
    is_weak: bool  # The library loads even if nothing provides a weak symbol.


@dataclass(frozen=True)
class Elf:
    machine: str
    bits: int
    is_little_endian: bool
    flags: int  # Their meaning depends on the machine.
    soname: str | None
    needed: tuple[str, ...]  # These are the libraries that it links against.
    rpath: tuple[str, ...]  # The loader looks in these folders, for its dependencies' needs too.
    runpath: tuple[str, ...]  # These folders replace those, and serve only its own needs.
    required_versions: frozenset[RequiredVersion]
    defined_versions: frozenset[str]
    is_program: bool
    imports: tuple[ImportedSymbol, ...]
    exports: frozenset[str]
    load_segments: tuple[Segment, ...]
    relro: Segment | None  # The loader makes this range read-only once it has relocated it.
    wants_executable_stack: bool | None  # This is None if the library does not say.
    arm: ArmAttributes | None
    x86_level: int  # This is the N of x86-64-vN, if the library records that it needs one, or 0.
    android_api: int | None  # The NDK's start-up files record this in a note.

    def newest_required(self, family: str) -> tuple[int, ...]:
        """Return the newest version that it needs of a family such as GLIBC, or () for none."""
        numbers = (version_number(version.name, family) for version in self.required_versions)
        return max(numbers, default=())


def version_number(version: str, family: str) -> tuple[int, ...]:
    """Turn GLIBC_2.27 into (2, 27). Return () if it is not a numbered version of the family."""
    match = re.fullmatch(rf"{family}_([0-9]{{1,4}}(\.[0-9]{{1,4}}){{0,4}})", version)
    return tuple(map(int, match[1].split("."))) if match else ()


def read_elf(content: bytes, limit: WorkLimit | None = None) -> Elf:
    """Pass one `limit` for all the libraries of an artifact."""
    limit = limit or WorkLimit()
    limit.spend(_STEPS_PER_LIBRARY)
    file = ElfFile(content, limit)
    if file.type != _ET_DYN:
        raise UnreadableElfError("it is a program or an object file")
    if any(each.file_offset + each.file_size > len(content) for each in file.load_segments):
        raise UnreadableElfError("it is truncated")

    dynamic = DynamicSection(file)
    versions = dynamic.required_versions()
    imports, exports = _imports_and_exports(dynamic, versions, limit)
    needed = dynamic.texts(Tag.NEEDED)
    limit.spend(_STEPS_PER_DEPENDENCY * (len(needed) + len(versions)))
    android_note = _note(file, _ANDROID_NOTE)
    return Elf(
        machine=file.machine,
        bits=file.bits,
        is_little_endian=file.is_little_endian,
        flags=file.flags,
        soname=next(reversed(dynamic.texts(Tag.SONAME)), None),
        needed=tuple(dict.fromkeys(needed)),
        rpath=_folders(dynamic.texts(Tag.RPATH), limit),
        runpath=_folders(dynamic.texts(Tag.RUNPATH), limit),
        required_versions=frozenset(versions.values()),
        defined_versions=frozenset(dynamic.defined_versions()),
        is_program=dynamic.is_program(),
        imports=tuple(imports),
        exports=frozenset(exports),
        load_segments=tuple(file.load_segments),
        relro=next((each for each in file.segments if each.type == _PT_GNU_RELRO), None),
        wants_executable_stack=_wants_executable_stack(file),
        arm=read_arm_attributes(file) if file.machine == "EM_ARM" else None,
        x86_level=_x86_level(file) if file.machine == "EM_X86_64" else 0,
        android_api=int.from_bytes(android_note[:4], "little") if android_note else None,
    )


def read_build_id(content: bytes) -> str | None:
    """Read only the build ID. Unlike `read_elf`, this works on a file of debug symbols too."""
    build_id = _note(ElfFile(content, WorkLimit()), _BUILD_ID_NOTE)
    return build_id.hex() if build_id else None


def _imports_and_exports(
    dynamic: DynamicSection, versions: dict[int, RequiredVersion], limit: WorkLimit
) -> tuple[list[ImportedSymbol], list[str]]:
    exports = []
    undefined = []
    for symbol in dynamic.symbols():
        if symbol.is_defined:
            exports.append(symbol.name)
        else:
            limit.spend(_STEPS_PER_IMPORT)
            undefined.append(symbol)

    imports = []
    for symbol, index in zip(undefined, dynamic.version_indexes(undefined), strict=True):
        if version := versions.get(index):
            limit.spend_on_text(len(version.name) + len(version.library))
            imported = ImportedSymbol(symbol.name, version.name, version.library, symbol.is_weak)
        else:
            imported = ImportedSymbol(symbol.name, None, None, symbol.is_weak)
        imports.append(imported)
    return imports, exports


def _folders(search_paths: Sequence[str], limit: WorkLimit) -> tuple[str, ...]:
    """Split a search path. If a tag is repeated, the loader takes the last."""
    if not search_paths:
        return ()
    limit.spend(search_paths[-1].count(":"))
    return tuple(dict.fromkeys(search_paths[-1].split(":")))


def _wants_executable_stack(file: ElfFile) -> bool | None:
    stacks = [segment for segment in file.segments if segment.type == _PT_GNU_STACK]
    return bool(stacks[-1].flags & _PF_X) if stacks else None


def _x86_level(file: ElfFile) -> int:
    """The property has one bit for each level, and the lowest is for plain x86-64."""
    _, _, value = (_note(file, _PROPERTY_NOTE) or b"").partition(_X86_LEVELS_NEEDED)
    return int.from_bytes(value[:4], "little").bit_length()


def _note(file: ElfFile, owner_and_type: tuple[bytes, int]) -> bytes | None:
    found = (note for note in file.notes() if (note.owner, note.type) == owner_and_type)
    return next((note.content for note in found), None)
