"""Composes the first recipe that `init` writes."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import yaml

from builder.recipe.schema import FORMAT
from builder.support.errors import InputError
from builder.toolchain.pins import numpy_versions


def starter_recipe(models: Sequence[Path], folder: Path, name: str | None = None) -> str:
    """Return the text of a recipe for `models` that is to be saved in `folder`."""
    head = {
        "format": FORMAT,
        "name": name or _name_from(models[0]),
        "version": "0.1.0",
        "models": [_path_in_recipe(model, folder) for model in models],
    }
    # PyYAML quotes the user's text. The rest is written out, because PyYAML cannot write comments.
    return (
        yaml.safe_dump(head, sort_keys=False, allow_unicode=True, width=4096)
        + "artifacts:\n"
        + "  wheel:\n"
        + "    archs: [aarch64]  # or x86_64\n"
        + f"    python: [{', '.join(numpy_versions())}]  # fewer is quicker\n"
    )


def _path_in_recipe(model: Path, folder: Path) -> str:
    path = Path(os.path.relpath(model.resolve(), folder.resolve())).as_posix()
    if not path.isprintable():
        raise InputError(f"The name {path!r} cannot be written in a recipe.", "Rename it.")
    return path


def _name_from(model: Path) -> str:
    """Make a valid product name out of any file's name."""
    unaccented = unicodedata.normalize("NFKD", model.stem).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z0-9]+", unaccented)
    return "-".join(words)[:64] or "product"
