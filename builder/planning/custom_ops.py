"""Gathers the source files of a recipe's own ops."""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

from builder.support.allowance import Allowance
from builder.support.errors import InputError
from builder.support.input_files import file_size, open_file
from builder.support.units import MIB

MAX_INCLUDES = 50_000
MAX_BYTES = 64 * MIB

_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc")
_QUOTED_INCLUDE = re.compile(
    rb'(?P<directive>^[ \t]*#[ \t]*include[ \t]*")(?P<name>[^"\n\0]+)(?=")', re.MULTILINE
)
_UNSAFE_FOR_BAZEL = re.compile(rb"[^\w./+-]")


def gather_sources(listed: Iterable[Path]) -> dict[str, bytes]:
    """Return the listed files and the headers that they include, by paths that keep the layout."""
    contents = _read_with_headers(listed)
    if not contents:
        return {}
    root = os.path.commonpath([path.parent for path in contents])
    sources = {}
    for path, content in sorted(contents.items()):
        name = os.fsencode(path.relative_to(root).as_posix())
        sources[_safe_name(name).decode()] = _with_safe_includes(content)
    return sources


def upstream_function(custom_op: str) -> str:
    """Name the function that TensorFlow's selective build calls to register a custom op."""
    name = "Register_" + re.sub("([a-z])([A-Z])", r"\1_\2", custom_op).upper()
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise InputError(
            f"TensorFlow's own rules cannot register a custom op named {custom_op!r}.",
            "Rename it with letters, digits and _, or build in the slim workspace.",
        )
    return name


def _read_with_headers(listed: Iterable[Path]) -> dict[Path, bytes]:
    # Path.resolve would follow symbolic links, and so move a file away from its headers.
    pending = [Path(os.path.abspath(path)) for path in listed]  # noqa: PTH100
    contents: dict[Path, bytes] = {}
    remedy = "Remove any link to a folder that makes a header include itself under a new path."
    includes = Allowance(
        MAX_INCLUDES, f"The custom ops' sources have more than {MAX_INCLUDES:,} includes.", remedy
    )
    size = Allowance(
        MAX_BYTES, f"The custom ops' sources are larger than {MAX_BYTES // MIB} MiB.", remedy
    )
    while pending:
        path = pending.pop()
        if path in contents:
            continue
        if path.suffix not in _SUFFIXES:
            raise InputError(
                f"{path} is not a C or C++ file.", f"Custom op files end in {' '.join(_SUFFIXES)}."
            )
        with open_file(path, "Name the custom op's C or C++ files.") as file:
            size.spend(file_size(file))
            contents[path] = file.read().removeprefix(codecs.BOM_UTF8)
        for include in _QUOTED_INCLUDE.finditer(contents[path]):
            includes.spend()
            header = os.path.normpath(os.path.join(path.parent, os.fsdecode(include["name"])))  # noqa: PTH118
            # Any other header is the runtime's own, and the workspace supplies it.
            # Unlike Path.is_file, this does not raise for a name that is too long.
            if os.path.isfile(header):  # noqa: PTH113
                pending.append(Path(header))
    return contents


def _with_safe_includes(content: bytes) -> bytes:
    """Headers are renamed for Bazel, so the lines that include them must follow."""

    def renamed(include: re.Match[bytes]) -> bytes:
        return include["directive"] + _safe_name(include["name"])

    return _QUOTED_INCLUDE.sub(renamed, content)


def _safe_name(name: bytes) -> bytes:
    """Bazel mishandles accents and much punctuation in file names, so they are spelled in hex."""
    return _UNSAFE_FOR_BAZEL.sub(lambda byte: b"+" + byte[0].hex().encode(), name)
