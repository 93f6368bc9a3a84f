"""Finds the files that a recipe names, whichever system it was written on.

Where os.path is used, it is because pathlib would raise on a name that cannot exist.
"""

import glob
import os
import re
import unicodedata
from pathlib import Path

from pydantic import ValidationInfo

from builder.recipe.inheritance import InheritedText
from builder.recipe.validators import single_text
from builder.support.errors import closest_match
from builder.support.terminal_text import printable

# git would take a leading dash for an option, and `NAME::` for a program to run.
_GIT_ADDRESS = re.compile(r"(?!-|\w+::)[^\x00-\x1f]+")


def find_files(value: object, info: ValidationInfo) -> tuple[Path, ...]:
    """Find what a path or pattern names, relative to the file in which it is written."""
    text = single_text(value)
    folder = value.folder if isinstance(value, InheritedText) else _recipe_folder(info)
    pattern = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111
    if found := _matches(folder, pattern):
        return found
    if not text.isprintable():
        # In double quotes, YAML has turned the \n of "models\new" into a line break.
        raise ValueError(
            f"no file matches {text[:300]!r}.\nPut a path with \\ in single quotes, not double."
        )
    missing = folder / pattern
    message = f"no file matches {str(missing)[:300]}.\n{_remedy_for_missing(missing)}"
    # A name on disk may not be valid in the locale's encoding, and pydantic cannot carry such text.
    raise ValueError(printable(message))


def find_file(value: object, info: ValidationInfo) -> Path:
    first, *others = find_files(value, info)
    if others or not first.is_file():
        raise ValueError(f"{value} is not a single file.\nName exactly one.")
    return first


def find_folder(value: object, info: ValidationInfo) -> Path:
    first, *others = find_files(value, info)
    if others or not first.is_dir():
        raise ValueError(f"{value} is not a single folder.\nName exactly one.")
    return first


def git_address(value: object, info: ValidationInfo) -> str:
    """Return a URL as it is, and a folder as a path from the recipe, even if a base named it."""
    text = single_text(value)
    if not _GIT_ADDRESS.fullmatch(text):
        raise ValueError(f"{text[:80]!r} is not a git address.\nWrite a URL or a folder.")
    if isinstance(value, InheritedText) and os.path.isdir(value.folder / text):  # noqa: PTH112
        return Path(os.path.relpath(value.folder / text, _recipe_folder(info))).as_posix()
    return text


def _recipe_folder(info: ValidationInfo) -> Path:
    return Path(info.context["folder"] if info.context else "")


def _matches(folder: Path, pattern: str) -> tuple[Path, ...]:
    if "\0" in pattern:
        return ()
    # macOS stores an accent as two characters where other systems store one.
    composed = unicodedata.normalize("NFC", pattern)
    decomposed = unicodedata.normalize("NFD", pattern)
    for spelling in (pattern, composed, decomposed):
        # A real name comes first, because one such as `take [1].tflite` is also a pattern.
        if os.path.exists(folder / spelling):  # noqa: PTH110
            return (folder / spelling,)
        if matches := glob.glob(spelling, root_dir=folder, recursive=True):  # noqa: PTH207
            return tuple(folder / match for match in sorted(matches))
    return ()


def _remedy_for_missing(missing: Path) -> str:
    try:
        neighbours = [entry.name for entry in missing.parent.iterdir()]
    except (OSError, ValueError):
        neighbours = []
    if similar := closest_match(missing.name, neighbours):
        return f"Did you mean {similar}?"
    return "Paths are relative to the recipe."
