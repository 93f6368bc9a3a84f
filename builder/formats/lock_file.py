"""RECIPE.lock records the commit that a recipe's git ref resolved to."""

import os
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, Field

from builder.support.atomic_files import write_file
from builder.support.errors import InputError
from builder.support.input_files import read_file
from builder.support.secrets import without_credentials

_HEADER = "# Written by tflite-builder. Commit it; `build --update-lock` follows the ref again.\n"
_MAX_BYTES = 16 * 1024


class LockedRef(BaseModel, frozen=True):
    """This is all that a lock file holds."""

    format: Literal[1] = 1
    git: str
    """This is the recipe's `source.git` without its credentials, as the file gets committed."""
    ref: str
    """This is the recipe's `source.ref`, or HEAD if it names none."""
    commit: str = Field(pattern="^[0-9a-f]{40}$")
    """Builds use this commit, wherever the ref has moved since."""


def lock_path(recipe: Path) -> Path:
    return recipe.with_name(f"{recipe.name}.lock")


def read_lock(path: Path, git: str, ref: str) -> LockedRef | None:
    """Return None if there is no lock, or if it is for another repository or ref."""
    # Unlike Path.exists, this does not raise for a name that is too long.
    if not os.path.lexists(path):
        return None
    remedy = "Restore it, or pass --update-lock to write it again."
    content = read_file(path, _MAX_BYTES, remedy)
    try:
        # We write no aliases, and a few lines of them can stand for billions of values.
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(content)):
            raise ValueError("it has an alias")
        lock = LockedRef.model_validate(yaml.safe_load(content))
    except Exception as error:  # PyYAML raises almost anything for a value that belies its tag.
        raise InputError(f"{path} is damaged, or from a later release.", remedy) from error
    # Earlier releases left some kinds of credentials in the address.
    if without_credentials(lock.git) != git or lock.ref != ref:
        return None
    return lock


def write_lock(path: Path, lock: LockedRef) -> None:
    text = _HEADER + yaml.safe_dump(lock.model_dump(), sort_keys=False)
    write_file(path, text.encode())
