"""Gathers the source files of a recipe's own ops."""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path

from builder.support.errors import InputError

_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc")
_QUOTED_INCLUDE = re.compile(rb'(^[ \t]*#[ \t]*include[ \t]*")([^"\n\0]+)(?=")', re.MULTILINE)
_BEYOND_BAZEL = re.compile(rb"[^\w./+-]")


def gather_sources(listed: Iterable[Path]) -> dict[str, bytes]:
    """The listed files and the headers that they include, by a path that keeps their layout."""
    pending = [Path(os.path.abspath(path)) for path in listed]  # noqa: PTH100 (keeps symlinks)
    found: dict[Path, bytes] = {}
    while pending:
        if (path := pending.pop()) in found:
            continue
        if path.suffix not in _SUFFIXES or not path.is_file():
            raise InputError(
                f"{path} is not a C or C++ file.", f"Custom op files end in {' '.join(_SUFFIXES)}."
            )
        found[path] = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        for _, name in _QUOTED_INCLUDE.findall(found[path]):
            if (header := Path(os.path.normpath(path.parent / os.fsdecode(name)))).is_file():
                pending.append(header)
    if not found:
        return {}

    root = os.path.commonpath([path.parent for path in found])
    return {
        _plain(os.fsencode(path.relative_to(root).as_posix())).decode(): _QUOTED_INCLUDE.sub(
            lambda include: include[1] + _plain(include[2]), text
        )
        for path, text in sorted(found.items())
    }


def upstream_function(custom_op: str) -> str:
    """The function that upstream's selective build calls to register a custom op."""
    name = "Register_" + re.sub("([a-z])([A-Z])", r"\1_\2", custom_op).upper()
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise InputError(
            f"TensorFlow's own rules cannot register a custom op named {custom_op!r}.",
            "Rename it with letters, digits and _, or build in the slim workspace.",
        )
    return name


def _plain(name: bytes) -> bytes:
    """Bazel mishandles accents and much punctuation in file names, so they are spelled in hex."""
    return _BEYOND_BAZEL.sub(lambda byte: b"+" + byte[0].hex().encode(), name)
