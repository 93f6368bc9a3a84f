"""RECIPE.lock: the commit that a recipe's git ref resolved to."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, Field, ValidationError

from builder.support.errors import InputError

_HEADER = "# Written by tflite-builder. Commit it; `build --update-lock` follows the ref again.\n"


class Lock(BaseModel, frozen=True):
    format: Literal[1] = 1
    git: str
    ref: str
    commit: str = Field(pattern="^[0-9a-f]{40}$")


def lock_path(recipe: Path) -> Path:
    return recipe.with_name(f"{recipe.name}.lock")


def locked_commit(path: Path, git: str, ref: str) -> str | None:
    """None if there is no lock, or if the recipe has since named another repository or ref."""
    try:
        lock = Lock.model_validate(yaml.safe_load(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (yaml.YAMLError, ValidationError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or from a later release.",
            "Restore it, or pass --update-lock to write it again.",
        ) from error
    return lock.commit if (lock.git, lock.ref) == (git, ref) else None


def write_lock(path: Path, lock: Lock) -> None:
    draft = path.with_name(f".{path.name}.tmp")
    draft.write_text(_HEADER + yaml.safe_dump(lock.model_dump(), sort_keys=False), encoding="utf-8")
    draft.replace(path)
