"""Reads a recipe's text, however an editor has saved it."""

import os
import re
import select
import sys
from pathlib import Path
from typing import IO

import chardet

from builder.support.errors import InputError
from builder.support.secrets import remember_addresses_in

MAX_BYTES = 256 * 1024

_SECONDS_FOR_A_WRITER = 2

# A recipe is too short to tell one code page from another, so only Windows-1252 is offered.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

# Text pasted from a web page or a chat has no-break spaces where YAML needs plain ones.
_PASTED_SPACES = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.MULTILINE)


def read_recipe_text(path: Path) -> str:
    content = _read_bytes(path)
    detected = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_BYTES)
    try:
        text = content.decode(detected["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a text file.", "Save the recipe as UTF-8.") from error
    remember_addresses_in(text)  # Errors quote the recipe.
    return _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)


def _read_bytes(path: Path) -> bytes:
    try:
        with _open(path) as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the recipe {path}: {error.strerror}.", "Check the path."
        ) from error
    if content[4:8] == b"TFL3":
        raise InputError(
            f"{path} is a model, not a recipe.", "`tflite-builder init MODEL` writes a recipe."
        )
    if len(content) > MAX_BYTES:
        raise InputError(
            f"{path} is larger than a recipe may be ({MAX_BYTES // 1024} KiB).",
            "Name many models with a pattern, such as models/*.tflite.",
        )
    return content


def _open(path: Path) -> IO[bytes]:
    """A recipe may come from a pipe. One that nothing opens for writing reads as empty."""
    if sys.platform == "win32" or not path.is_fifo():
        return path.open("rb")
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    select.select([descriptor], [], [], _SECONDS_FOR_A_WRITER)
    # From here on, a read waits for as long as a writer has the pipe open.
    os.set_blocking(descriptor, True)
    return os.fdopen(descriptor, "rb")
