"""File operations that a crash, a power cut or a full disk leaves either done or not done."""

import os
import shutil
from pathlib import Path


def write_file(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft(path)
    try:
        draft.write_bytes(content)
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _flush(path.parent)


def move_folder(source: Path, destination: Path) -> None:
    for path in [*source.rglob("*"), source]:
        _flush(path)
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.rename(destination)
    _flush(destination.parent)


def link_folder(source: Path, destination: Path) -> None:
    """A copy that takes no space, where the file system has hard links."""
    shutil.rmtree(draft := _draft(destination), ignore_errors=True)
    shutil.copytree(source, draft, copy_function=_link_or_copy)
    move_folder(draft, destination)


def remove_folder(path: Path, trash: Path) -> None:
    trash.mkdir(parents=True, exist_ok=True)
    path.rename(trash / "removed")  # so that no half of it is ever in its place
    shutil.rmtree(trash / "removed")


def point_link(link: Path, target: str) -> None:
    if link.is_symlink() and str(link.readlink()) == target:
        return
    (draft := _draft(link)).unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    if link.is_dir() and not link.is_symlink():  # a copy of the store has followed the link
        shutil.rmtree(link)
    draft.replace(link)
    _flush(link.parent)


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def _link_or_copy(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:
        shutil.copyfile(source, destination)


def _flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
