"""Finds the files that a recipe names, whichever system it was written on.

Where os.path is used, it is because pathlib would raise on a name that cannot exist.
"""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from pydantic import ValidationInfo

from builder.recipe.inheritance import InheritedText
from builder.recipe.validators import single_text
from builder.support.bundle_paths import paths_into_bundles
from builder.support.errors import InputError, closest_match
from builder.support.patterns import FileSearch
from builder.support.terminal_text import printable

# git would take a leading dash for an option, and `NAME::` for a program to run.
_GIT_ADDRESS = re.compile(r"(?!-|\w+::)[^\x00-\x1f]+")

# Comparing names is slow, so only this many are searched for one like a missing file's.
_MOST_NEIGHBOURS = 2_000
_MOST_SUGGESTIONS = 50

_Matcher = Callable[[Path, str, FileSearch], tuple[Path, ...]]


@dataclass
class PathContext:
    """The validators here share this while one recipe is read."""

    folder: Path = Path()
    search: FileSearch = field(default_factory=FileSearch)
    missing_files: int = 0


def find_files(value: object, info: ValidationInfo) -> tuple[Path, ...]:
    """Find what a path or pattern names, relative to the file in which it is written."""
    return _find(value, info, _matches)


def find_models(value: object, info: ValidationInfo) -> tuple[Path, ...]:
    """A model's path may also lead into a bundle."""
    return _find(value, info, _model_matches)


def _find(value: object, info: ValidationInfo, matches: _Matcher) -> tuple[Path, ...]:
    text = single_text(value)
    context = _context(info)
    folder = value.folder if isinstance(value, InheritedText) else context.folder
    pattern = text.replace("\\", "/")
    try:
        # No user or file has a NUL in its name, and the system's calls raise for one.
        if "\0" not in pattern:
            pattern = os.path.expanduser(pattern)  # noqa: PTH111
            if found := matches(folder, pattern, context.search):
                return found
    except InputError as error:
        # Every later pattern would be refused too, so the rest of the recipe is not read.
        raise InputError(f"{text[:300]}: {error.message}", error.remedy) from error
    if not text.isprintable():
        # In double quotes, YAML has turned the \n of "models\new" into a line break.
        raise ValueError(
            f"no file matches {text[:300]!r}.\nPut a path with \\ in single quotes, not double."
        )
    missing = folder / pattern
    context.missing_files += 1
    similar = _similar_name(missing) if context.missing_files <= _MOST_SUGGESTIONS else None
    remedy = f"Did you mean {similar}?" if similar else "Paths are relative to the recipe."
    message = f"no file matches {str(missing)[:300]}.\n{remedy}"
    # A name on disk may not be valid in the locale's encoding, and pydantic cannot carry such text.
    raise ValueError(printable(message))


def find_file(value: object, info: ValidationInfo) -> Path:
    first, *others = find_files(value, info)
    if others or not os.path.isfile(first):  # noqa: PTH113
        raise ValueError(f"{value} is not a single file.\nName exactly one.")
    return first


def find_folder(value: object, info: ValidationInfo) -> Path:
    first, *others = find_files(value, info)
    if not others and os.path.isfile(first):  # noqa: PTH113
        raise ValueError(f"{value} is a file.\nName a folder. An archive must be unpacked first.")
    if others or not os.path.isdir(first):  # noqa: PTH112
        raise ValueError(f"{value} is not a single folder.\nName exactly one.")
    return first


def git_address(value: object, info: ValidationInfo) -> str:
    """Return a URL as it is, and a folder as a path from the recipe, even if a base named it."""
    text = single_text(value)
    if not _GIT_ADDRESS.fullmatch(text):
        raise ValueError(f"{text[:80]!r} is not a git address.\nWrite a URL or a folder.")
    if isinstance(value, InheritedText) and os.path.isdir(value.folder / text):  # noqa: PTH112
        return Path(os.path.relpath(value.folder / text, _context(info).folder)).as_posix()
    return text


def _context(info: ValidationInfo) -> PathContext:
    return info.context or PathContext()


def _matches(folder: Path, pattern: str, search: FileSearch) -> tuple[Path, ...]:
    # macOS stores an accent as two characters where other systems store one.
    composed = unicodedata.normalize("NFC", pattern)
    decomposed = unicodedata.normalize("NFD", pattern)
    for spelling in dict.fromkeys((pattern, composed, decomposed)):
        # A real name comes first, because one such as `take [1].tflite` is also a pattern.
        if os.path.exists(folder / spelling):  # noqa: PTH110
            return (folder / spelling,)
        if matches := search.matches(spelling, folder):
            return tuple(matches)
    return ()


def _model_matches(folder: Path, pattern: str, search: FileSearch) -> tuple[Path, ...]:
    find = partial(_matches, folder, search=search)
    return find(pattern) or tuple(paths_into_bundles(pattern, find))


def _similar_name(missing: Path) -> str | None:
    try:
        with os.scandir(missing.parent) as entries:
            neighbours = [entry.name for entry in islice(entries, _MOST_NEIGHBOURS)]
    except (OSError, ValueError):
        return None
    return closest_match(missing.name, neighbours)
