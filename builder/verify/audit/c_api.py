"""Checks that the C API is whole, both in its headers and in its functions."""

import re
from pathlib import PurePosixPath

from builder.formats.checks import Check, skipped, verdict
from builder.verify.audit.archive import Members
from builder.verify.audit.libraries import Libraries, skipped_for_no_library

_MAIN_HEADER = "tensorflow/lite/c/c_api.h"
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*"(tensorflow/[^"\n]+)"', re.MULTILINE)

# No program can run a model without these.
_ESSENTIAL_FUNCTIONS = (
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
    return [
        name for name, library in libraries.items() if "TfLiteInterpreterCreate" in library.exports
    ]


def check_headers(members: Members) -> Check:
    root = _include_folder(members)
    if root is None:
        return skipped("C headers", "there are none inside")
    problems = []
    for content in find_headers(members).values():
        for match in _INCLUDE.findall(content):
            included = match.decode(errors="replace")
            if root + included not in members:
                problems.append(f"{included} is included and not there")
    return verdict("C headers", problems)


def check_c_exports(libraries: Libraries) -> Check:
    if not libraries:
        return skipped_for_no_library("C API")
    names = ", ".join(PurePosixPath(name).name for name in libraries)
    problems = []
    for function in _ESSENTIAL_FUNCTIONS:
        if not any(function in library.exports for library in libraries.values()):
            problems.append(f"{names} does not export {function}")
    return verdict("C API", problems)


def _include_folder(members: Members) -> str | None:
    """Find the folder to put on the include path. It keeps its last slash."""
    for name in members:
        if name.endswith(_MAIN_HEADER):
            return name.removesuffix(_MAIN_HEADER)
    return None
