"""Checks that the C API is whole, both in its headers and in its functions."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from builder.formats.checks import Check, not_checked, verdict
from builder.verify.audit.archive import Members
from builder.verify.audit.findings import some_of
from builder.verify.audit.libraries import Libraries, skipped_for_no_library
from builder.verify.audit.runtimes import C_API_FUNCTION

_MAIN_HEADER = "tensorflow/lite/c/c_api.h"
_INCLUDE = re.compile(rb'#[ \t]{0,20}include[ \t]{0,20}"(tensorflow/[^"\n]{1,300})"')
_LONGEST_INDENT = 80

# No program can run a model without these.
ESSENTIAL_FUNCTIONS = (
    "TfLiteModelCreate",
    "TfLiteInterpreterCreate",
    "TfLiteInterpreterAllocateTensors",
    "TfLiteInterpreterInvoke",
    "TfLiteTensorCopyFromBuffer",
    "TfLiteInterpreterDelete",
)


def find_headers(members: Members) -> Members:
    """Return the C API's headers, by the path with which a program includes each."""
    root = _include_folder(members)
    if root is None:
        return {}
    return {
        name.removeprefix(root): content
        for name, content in members.items()
        if name.startswith(root) and name.endswith(".h")
    }


def runtime_libraries(libraries: Libraries) -> list[str]:
    """Name the libraries that have an interpreter in them."""
    return [name for name, library in libraries.items() if C_API_FUNCTION in library.exports]


def check_headers(members: Members) -> Check:
    root = _include_folder(members)
    if root is None:
        return not_checked("C headers", "there are none inside")
    return verdict("C headers", _missing_headers(members, root))


def check_c_exports(libraries: Libraries) -> Check:
    if not libraries:
        return skipped_for_no_library("C API")
    return verdict("C API", missing_c_functions(libraries))


def missing_c_functions(libraries: Libraries) -> Iterator[str]:
    names = some_of([PurePosixPath(name).name for name in libraries])
    for function in ESSENTIAL_FUNCTIONS:
        if not any(function in library.exports for library in libraries.values()):
            yield f"{names} does not export {function}"


def _missing_headers(members: Members, root: str) -> Iterator[str]:
    for content in find_headers(members).values():
        for match in _INCLUDE.finditer(content):
            included = match[1].decode(errors="replace")
            before = content[max(0, match.start() - _LONGEST_INDENT) : match.start()]
            is_in_a_comment = bool(before.rpartition(b"\n")[2].strip())
            if not is_in_a_comment and root + included not in members:
                yield f"{included} is included and not there"


def _include_folder(members: Members) -> str | None:
    """Find the folder to put on the include path. It keeps its last slash."""
    for name in members:
        if name.endswith(_MAIN_HEADER):
            return name.removesuffix(_MAIN_HEADER)
    return None
