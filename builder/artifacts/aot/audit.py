"""Checks that an AOT library is for the right processor, and lacks none of its own code."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from elftools.elf.elffile import ELFFile

from builder.artifacts.aot.contents import AotContents
from builder.formats.checks import Check, verdict
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members

# The library itself must define these names. Any other is left to the C and C++ libraries.
_OWN_SYMBOL = re.compile(r"tfcompile|tflite_builder|xla|[Ee]igen|absl|tensorflow|ynn")

# In an ar archive, each member follows a header that states its size in decimal.
_AR_SIGNATURE = b"!<arch>\n"
_AR_HEADER_BYTES = 60
_AR_SIZE_FIELD = slice(48, 58)


@dataclass
class _LibraryFacts:
    machines: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    referenced: set[str] = field(default_factory=set)

    def add(self, object_file: Any) -> None:
        self.machines.add(str(object_file["e_machine"]))
        for table in object_file.iter_sections("SHT_SYMTAB"):
            for symbol in table.iter_symbols():
                if symbol["st_shndx"] != "SHN_UNDEF":
                    self.defined.add(symbol.name)
                elif symbol.name:  # Every table opens with an undefined symbol that has no name.
                    self.referenced.add(symbol.name)


def audit_aot(contents: AotContents, members: Members) -> list[Check]:
    try:
        facts = _read_libraries(members)
    except Exception as error:  # The parser raises almost anything on damaged input.
        return [verdict("static library", [f"it is not a readable archive of ELF files ({error})"])]
    return [
        verdict("static library", [] if facts.machines else ["there is none inside"]),
        _check_machines(facts, contents.platform),
        _check_symbols(facts),
    ]


def _check_machines(facts: _LibraryFacts, platform_name: str) -> Check:
    platform = PLATFORMS.get(platform_name)
    expected = platform.elf_machine if platform else None
    problems = [
        f"there is code for {machine.removeprefix('EM_')}, not {platform_name}"
        for machine in sorted(facts.machines)
        if machine != expected
    ]
    return verdict("machine", problems)


def _check_symbols(facts: _LibraryFacts) -> Check:
    """List all that the library needs, because a target with no C library must provide it."""
    needed = sorted(facts.referenced - facts.defined)
    problems = [f"nothing provides {name}" for name in needed if _OWN_SYMBOL.search(name)]
    return verdict("undefined symbols", problems, f"it needs {', '.join(needed) or 'nothing'}")


def _read_libraries(members: Members) -> _LibraryFacts:
    facts = _LibraryFacts()
    for name, content in members.items():
        if name.endswith(".a"):
            for object_file in _object_files(content):
                facts.add(object_file)
    return facts


def _object_files(archive: bytes) -> Iterator[Any]:
    position = len(_AR_SIGNATURE)
    while position < len(archive):
        start = position + _AR_HEADER_BYTES
        # A negative size, in a damaged archive, would otherwise make this loop go on forever.
        size = abs(int(archive[position:start][_AR_SIZE_FIELD]))
        # The other members are the archive's tables of symbols and of long names.
        if archive.startswith(b"\x7fELF", start):
            yield ELFFile(io.BytesIO(archive[start : start + size]))
        padding = size % 2
        position = start + size + padding
