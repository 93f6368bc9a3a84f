"""Composes the first recipe that `init` writes."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from builder.recipe.schema import FORMAT
from builder.support.errors import InputError
from builder.support.input_files import real_path
from builder.toolchain.pins import oldest_python


@dataclass(frozen=True)
class StarterTarget:
    """This is the machine that the recipe is fitted to."""

    arch: str
    cpu: str | None
    has_python: bool  # It has one that a wheel can be installed into.


def starter_recipe(
    models: Sequence[Path],
    folder: Path,
    name: str | None = None,
    target: StarterTarget | None = None,
) -> str:
    """Return the text of a recipe for `models` that is to be saved in `folder`."""
    head = {
        "format": FORMAT,
        "name": name or _name_from(_absolute(models[0])),
        "version": "0.1.0",
        "models": [_path_in_recipe(model, folder) for model in models],
    }
    # PyYAML quotes the user's text. The rest is written out, because PyYAML cannot write comments.
    return yaml.safe_dump(head, sort_keys=False, allow_unicode=True, width=4096) + _artifacts(
        target
    )


def _artifacts(target: StarterTarget | None) -> str:
    archs = (
        f"    archs: [{target.arch}]"
        if target
        else "    archs: [aarch64]  # or x86_64, armv7l, armv6l, riscv64, musl-aarch64, musl-x86_64"
    )
    lines = ["artifacts:", "  c_library:", archs]
    if target is None or target.has_python:
        python = f"    python: any  # one wheel for Python {oldest_python()} and later"
        lines = ["artifacts:", "  wheel:", archs, python]
    if target and target.cpu:
        lines += ["runtime:", f"  cpu: {target.cpu}  # remove this to run on other processors too"]
    return "".join(f"{line}\n" for line in lines)


def _path_in_recipe(model: Path, folder: Path) -> str:
    path = _path_from(real_path(folder), _absolute(model)).as_posix()
    # A recipe takes a backslash for a separator, and drops the spaces around a value.
    if not path.isprintable() or "\\" in path or path.endswith(" "):
        raise InputError(f"The name {path!r} cannot be written in a recipe.", "Rename it.")
    # A leading ~ would be taken for a home folder.
    return f"./{path}" if path.startswith(("~", " ")) else path


def _absolute(path: Path) -> Path:
    """Keep links as they are named, but for those that a `..` climbs out of."""
    absolute = Path.cwd()
    for part in path.parts:
        absolute = real_path(absolute).parent if part == ".." else absolute / part
    return absolute


def _path_from(real_folder: Path, model: Path) -> Path:
    """Climb to the nearest folder that is on the model's path, and go down by the names given.

    The climb is through real folders, because that is where the system takes each `..`.
    """
    for steps_up, ancestor in enumerate([real_folder, *real_folder.parents]):
        for start in [*reversed(model.parents), model]:
            if real_path(start) == ancestor:
                return Path(*[".."] * steps_up, model.relative_to(start))
    # The model is on another drive.
    return model


def _name_from(model: Path) -> str:
    """Make a valid product name out of any file's name."""
    unaccented = unicodedata.normalize("NFKD", model.stem).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z0-9]+", unaccented)
    return "-".join(words)[:64] or "product"
