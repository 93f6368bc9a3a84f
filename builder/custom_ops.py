"""Gathers the source files of a recipe's own ops."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from builder.errors import InputError

_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".inc")
_QUOTED_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n\0]+)"', re.MULTILINE)
_BEYOND_BAZEL = re.compile(r"[:\\\x00-\x1f\x7f]")


def gather_sources(listed: Iterable[Path]) -> dict[str, Path]:
    """The listed files and the headers that they include, by a path that keeps their layout."""
    pending = [Path(os.path.abspath(path)) for path in listed]  # noqa: PTH100 (keeps symlinks)
    found: set[Path] = set()
    while pending:
        if (path := pending.pop()) in found:
            continue
        if path.suffix not in _SUFFIXES or not path.is_file():
            raise InputError(
                f"{path} is not a C or C++ file.", f"Custom op files end in {' '.join(_SUFFIXES)}."
            )
        found.add(path)
        for name in _QUOTED_INCLUDE.findall(path.read_text("utf-8-sig", errors="replace")):
            if (header := Path(os.path.normpath(path.parent / name))).is_file():
                pending.append(header)
    if not found:
        return {}

    root = os.path.commonpath([path.parent for path in found])
    sources = {path.relative_to(root).as_posix(): path for path in sorted(found)}
    for name, path in sources.items():
        if _BEYOND_BAZEL.search(name):
            raise InputError(
                f"Bazel cannot compile {path}: its name has a colon, \\ or control character.",
                "Rename it.",
            )
    return sources
