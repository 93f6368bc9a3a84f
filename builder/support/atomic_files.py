"""File operations that a crash, a power cut or a full disk leaves either done or not done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from boltons.fileutils import atomic_save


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


def point_link(link: Path, target: str) -> None:
    """Point a symbolic link at a folder, with no moment at which the link is missing."""
    if link.is_symlink() and str(link.readlink()) == target:
        return
    draft = _draft_of(link)
    draft.unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    draft.replace(link)
    _sync_to_disk(link.parent)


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
