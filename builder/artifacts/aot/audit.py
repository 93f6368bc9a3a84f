"""The audit of an AOT library."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from elftools.elf.elffile import ELFFile
from pydantic import BaseModel, ValidationError

from builder.formats.checks import Check, verdict
from builder.models.summary import Port
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members

FILENAME = "tflite-builder-aot.json"

# Names that the library itself must define. All else is the C and C++ libraries'.
_OWN = re.compile(r"tfcompile|tflite_builder|xla|[Ee]igen|absl|tensorflow|ynn")


class Contents(BaseModel):
    """What an AOT artifact says that it holds."""

    format: int = 1
    name: str
    version: str
    platform: str
    outputs: dict[str, list[Port]]  # by class


def find_contents(members: Members) -> Contents | None:
    for name in (name for name in members if PurePosixPath(name).name == FILENAME):
        try:
            return Contents.model_validate_json(members[name])
        except ValidationError as error:
            raise InputError(f"The artifact's {FILENAME} is damaged.", "Build it again.") from error
    return None


def audit_aot(members: Members) -> list[Check]:
    contents = find_contents(members)
    machines, defined, wanted = set[str](), set[str](), set[str]()
    assert contents
    try:
        for elf in (e for name in members if name.endswith(".a") for e in _objects(members[name])):
            machines.add(str(elf["e_machine"]))
            for symbol in (
                s for table in elf.iter_sections("SHT_SYMTAB") for s in table.iter_symbols()
            ):
                (wanted if symbol["st_shndx"] == "SHN_UNDEF" else defined).add(symbol.name)
    except Exception as error:  # on damaged input the parser raises almost anything
        return [verdict("static library", [f"it is not a readable archive of ELF files ({error})"])]

    platform = PLATFORMS.get(contents.platform)
    return [
        verdict("static library", ["there is none inside"] * (not machines)),
        verdict(
            "machine",
            (
                f"there is code for {machine.removeprefix('EM_')}, not {contents.platform}"
                for machine in machines - {platform and platform.elf_machine}
            ),
        ),
        verdict(
            "undefined symbols",
            (f"nothing provides {name}" for name in sorted(wanted - defined) if _OWN.search(name)),
            f"it needs {', '.join(sorted(wanted - defined - {''})) or 'nothing'}",
        ),
    ]


def _objects(archive: bytes) -> Iterator[Any]:
    """The members of an ar archive: each follows a header of 60 bytes that ends in its size."""
    position = len(b"!<arch>\n")
    while position < len(archive):
        size, start = abs(int(archive[position + 48 : position + 58])), position + 60
        if archive.startswith(b"\x7fELF", start):
            yield ELFFile(io.BytesIO(archive[start : start + size]))
        position = start + size + size % 2
