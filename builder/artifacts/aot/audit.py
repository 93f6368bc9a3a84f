"""Checks that an AOT library is for the right processor, and lacks none of its own code."""

import re

from builder.artifacts.aot.contents import AotContents
from builder.formats.checks import Check, verdict
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members
from builder.verify.audit.elf import UnreadableElfError
from builder.verify.audit.static_library import StaticCode, read_static_libraries

# The library itself must define these names. Any other is left to the C and C++ libraries.
_OWN_SYMBOL = re.compile(r"tfcompile|tflite_builder|xla|[Ee]igen|absl|tensorflow|ynn")


def audit_aot(contents: AotContents, members: Members) -> list[Check]:
    archives = [content for name, content in members.items() if name.endswith(".a")]
    try:
        code = read_static_libraries(archives)
    except UnreadableElfError as error:
        return [verdict("static library", [f"it is not a readable archive of ELF files ({error})"])]
    if not code.machines:
        return [verdict("static library", ["there is none inside"])]
    return [
        verdict("static library", []),
        _check_machines(code, contents.platform),
        _check_symbols(code),
    ]


def _check_machines(code: StaticCode, platform_name: str) -> Check:
    platform = PLATFORMS.get(platform_name)
    expected = platform.elf_machine if platform else None
    problems = [
        f"there is code for {machine.removeprefix('EM_')}, not {platform_name}"
        for machine in sorted(code.machines)
        if machine != expected
    ]
    return verdict("machine", problems)


def _check_symbols(code: StaticCode) -> Check:
    """List all that the library needs, because a target with no C library must provide it."""
    needed = sorted(code.referenced - code.defined)
    problems = [f"nothing provides {name}" for name in needed if _OWN_SYMBOL.search(name)]
    return verdict("undefined symbols", problems, f"it needs {', '.join(needed) or 'nothing'}")
