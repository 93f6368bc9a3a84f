"""File operations that a crash, a power cut or a full disk leaves either done or not done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from boltons.fileutils import atomic_save

from builder.support.error_handling import is_disk_full


@contextmanager
def writing_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once the block has ended without an error."""
    draft = _draft_of(path)
    try:
        # The draft's name is fixed, so a later write replaces one that a crash left behind.
        with atomic_save(str(path), part_file=draft.name, overwrite_part=True) as file:
            assert file is not None
            yield file
    finally:
        # boltons leaves its draft behind if the disk fills up during the last flush.
        draft.unlink(missing_ok=True)
    _sync_to_disk(path.parent)


def write_file(path: Path, content: bytes) -> None:
    """Write a file and its folders. A file that already has this content keeps its date."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing_atomically(path) as file:
        file.write(content)


def move_folder(source: Path, destination: Path) -> None:
    """Move a folder only once all its files are on the disk, so that it arrives complete."""
    for path in [*source.rglob("*"), source]:
        _sync_to_disk(path)
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.rename(destination)
    _sync_to_disk(destination.parent)


def link_file(source: Path, destination: Path) -> None:
    """Copy a file. The copy takes no space where the file system has hard links."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, destination)
    except OSError:
        write_file(destination, source.read_bytes())
    _sync_to_disk(destination.parent)


def point_link(link: Path, target: str) -> bool:
    """Point a symbolic link at a folder. Return False if no link can be made in that place."""
    if link.is_symlink() and str(link.readlink()) == target:
        return True
    draft = _draft_of(link)
    draft.unlink(missing_ok=True)
    try:
        draft.symlink_to(target, target_is_directory=True)
    except OSError as error:
        if is_disk_full(error):
            raise
        return False  # Windows allows links only to some users, and some file systems have none.
    try:
        draft.replace(link)
    except PermissionError:
        # Windows cannot replace a link to a folder, so there the link is missing for a moment.
        link.unlink()
        draft.rename(link)
    _sync_to_disk(link.parent)
    return True


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def _sync_to_disk(path: Path) -> None:
    """Make a file or a folder's entries survive a power cut. Windows cannot open a folder."""
    if os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
