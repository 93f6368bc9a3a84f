import errno
import os

import pytest

from builder.support.atomic_files import write_file, writing_atomically


@pytest.fixture
def path(tmp_path):
    existing = tmp_path / "index.html"
    existing.write_bytes(b"old")
    return existing


def files_beside(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


def test_readers_see_the_old_file_until_the_new_one_is_complete(path):
    with writing_atomically(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
    assert files_beside(path) == {"index.html": b"new"}


def test_an_interrupt_leaves_only_the_old_file(path):
    with pytest.raises(KeyboardInterrupt), writing_atomically(path):
        raise KeyboardInterrupt
    assert files_beside(path) == {"index.html": b"old"}


def test_a_disk_that_fills_at_the_last_moment_leaves_only_the_old_file(path, monkeypatch):
    def fail(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_file(path, b"new")
    assert files_beside(path) == {"index.html": b"old"}


def test_a_draft_that_a_crash_left_is_replaced(path):
    path.with_name(".index.html.draft").write_bytes(b"half")
    write_file(path, b"new")
    assert files_beside(path) == {"index.html": b"new"}


def test_the_file_and_then_its_folder_reach_the_disk(path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    write_file(path, b"new")
    assert synced == [path.stat().st_ino, path.parent.stat().st_ino]


def test_a_file_that_would_not_change_is_left_alone(path):
    os.utime(path, (1000, 1000))
    write_file(path, b"old")
    assert path.stat().st_mtime == 1000
