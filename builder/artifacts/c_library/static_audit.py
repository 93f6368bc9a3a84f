"""Checks that a static library of ours holds all that it needs but the C library."""

import re

from builder.formats.checks import Check, verdict
from builder.formats.op_list import find_op_list
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import Members
from builder.verify.audit.c_api import ESSENTIAL_FUNCTIONS, check_headers
from builder.verify.audit.elf import UnreadableElfError
from builder.verify.audit.findings import some_of
from builder.verify.audit.libraries import NATIVE_LIBRARIES
from builder.verify.audit.static_library import read_static_libraries

# These are the names of C++ and of the runtime's dependencies. The C library has none of them.
_NOT_IN_THE_C_LIBRARY = re.compile(r"_Z(?!GTt|TH)|xnn_|cpuinfo_|pthreadpool_|TfLite|_Unwind_")
# Any other name could clash with one of the program's own.
_PUBLIC_NAME = re.compile(r"TfLite|_Z(NK?|T[VIS]N)6tflite")


def own_static_library(members: Members) -> str | None:
    """Name the archive if this program built it. Other people's are spread over many files."""
    archives = [name for name in members if name.endswith(".a")]
    return archives[0] if len(archives) == 1 and find_op_list(members) else None


def audit_static_library(name: str, members: Members) -> list[Check]:
    try:
        code = read_static_libraries([members[name]])
    except UnreadableElfError as error:
        return [verdict(NATIVE_LIBRARIES, [f"{name} is not a readable archive ({error})"])]
    op_list = find_op_list(members)
    platforms = [PLATFORMS.get(each) for each in op_list.platforms] if op_list else []
    foreign = code.machines - {platform.elf_machine for platform in platforms if platform}
    lacking = sorted(filter(_NOT_IN_THE_C_LIBRARY.match, code.referenced - code.defined))
    private = sorted(each for each in code.defined if not _PUBLIC_NAME.match(each))
    missing = [function for function in ESSENTIAL_FUNCTIONS if function not in code.defined]
    return [
        verdict(NATIVE_LIBRARIES, [], name),
        verdict("machine", (f"there is code for {each.removeprefix('EM_')}" for each in foreign)),
        verdict("undefined symbols", [f"nothing provides {some_of(lacking)}"] if lacking else []),
        verdict("global symbols", [f"{some_of(private)} could clash"] if private else []),
        verdict("C API", (f"{name} does not define {function}" for function in missing)),
        check_headers(members),
    ]
