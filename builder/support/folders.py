"""Locates this program's own files: those that ship with it, and those it keeps per user."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parents[1]

# A wheel carries these folders inside the package. A checkout has them beside it.
_SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
DOCKERFILES = _SHIPPED / "dockerfiles"
NATIVE = _SHIPPED / "native"
TOOLCHAIN_CONFIG = _SHIPPED / "configs/toolchain"


def state_folder(name: str) -> Path:
    """Return a folder for logs, locks or measurements. A correct build needs none of them."""
    root = os.environ.get("TFLITE_BUILDER_STATE") or platformdirs.user_state_dir("tflite-builder")
    folder = Path(root, name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def files_under(folder: Path) -> dict[str, Path]:
    """List the shipped files below `folder` by their relative paths."""
    return {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
