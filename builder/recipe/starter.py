"""The recipe that `init` writes."""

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
    """A recipe for `models`, to be saved in `folder`."""
    paths = [
        Path(os.path.relpath(model.resolve(), folder.resolve())).as_posix() for model in models
    ]
    if unwritable := [path for path in paths if not path.isprintable()]:
        raise InputError(f"The name {unwritable[0]!r} cannot be written in a recipe.", "Rename it.")
    head = {"format": FORMAT, "name": name or _name_from(models[0]), "version": "0.1.0"}
    return (
        yaml.safe_dump({**head, "models": paths}, sort_keys=False, allow_unicode=True, width=4096)
        + "artifacts:\n"
        + "  wheel:\n"
        + "    archs: [aarch64]  # or x86_64\n"
        + f"    python: [{', '.join(numpy_versions())}]  # fewer is quicker\n"
    )


def _name_from(model: Path) -> str:
    unaccented = unicodedata.normalize("NFKD", model.stem).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[A-Za-z0-9]+", unaccented))[:64] or "product"
