"""Gathers the source files of a recipe's own ops."""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

from builder.support.errors import InputError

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
    while pending:
        path = pending.pop()
        if path in contents:
            continue
        if path.suffix not in _SUFFIXES or not path.is_file():
            raise InputError(
                f"{path} is not a C or C++ file.", f"Custom op files end in {' '.join(_SUFFIXES)}."
            )
        contents[path] = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        for include in _QUOTED_INCLUDE.finditer(contents[path]):
            header = Path(os.path.normpath(path.parent / os.fsdecode(include["name"])))
            # Any other header is the runtime's own, and the workspace supplies it.
            if header.is_file():
                pending.append(header)
    return contents


def _with_safe_includes(content: bytes) -> bytes:
    """Headers are renamed for Bazel, so the lines that include them must follow."""

    def renamed(include: re.Match[bytes]) -> bytes:
        return include["directive"] + _safe_name(include["name"])

    return _QUOTED_INCLUDE.sub(renamed, content)


def _safe_name(name: bytes) -> bytes:
    """Bazel mishandles accents and much punctuation in file names, so they are spelled in hex."""
    return _UNSAFE_FOR_BAZEL.sub(lambda byte: b"+" + byte[0].hex().encode(), name)
