"""Checks that the C API is whole: its headers and its functions."""

import re
from pathlib import PurePosixPath

from builder.formats.checks import Check, skipped, verdict
from builder.verify.audit.archive import Members
from builder.verify.audit.libraries import Libraries, unread

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*"(tensorflow/[^"\n]+)"', re.MULTILINE)
_ESSENTIAL_FUNCTIONS = (
    *("TfLiteModelCreate", "TfLiteInterpreterCreate", "TfLiteInterpreterAllocateTensors"),
    *("TfLiteInterpreterInvoke", "TfLiteTensorCopyFromBuffer", "TfLiteInterpreterDelete"),
)


def header_root(members: Members) -> str | None:
    """The folder to put on the include path, with its last slash."""
    entry = "tensorflow/lite/c/c_api.h"
    return next((name.removesuffix(entry) for name in members if name.endswith(entry)), None)


def check_headers(members: Members) -> Check:
    if (root := header_root(members)) is None:
        return skipped("C headers", "there are none inside")
    return verdict(
        "C headers",
        (
            f"{header} is included and not there"
            for name, content in members.items()
            if name.startswith(root) and name.endswith(".h")
            for header in (match.decode(errors="replace") for match in _INCLUDE.findall(content))
            if root + header not in members
        ),
    )


def runtime_libraries(libraries: Libraries) -> list[str]:
    """The libraries that have an interpreter in them."""
    return [name for name, elf in libraries.items() if "TfLiteInterpreterCreate" in elf.exports]


def check_c_exports(libraries: Libraries) -> Check:
    if not libraries:
        return unread("C API")
    exports = {symbol for elf in libraries.values() for symbol in elf.exports}
    names = ", ".join(PurePosixPath(name).name for name in libraries)
    missing = [function for function in _ESSENTIAL_FUNCTIONS if function not in exports]
    return verdict("C API", (f"{names} does not export {function}" for function in missing))
