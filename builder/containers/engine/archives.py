"""Files travel to and from the engine as tar archives, so the engine can be on any machine."""

import io
import shutil
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

Files = Mapping[str, Path | bytes]
"""Each relative path has its content, or a file on this machine that holds it."""


@contextmanager
def packed(files: Files) -> Iterator[IO[bytes]]:
    """Yield an archive that depends on nothing but the names and contents of the files."""
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, content in sorted(files.items()):
                _add_file(tar, name, content)
        archive.seek(0)
        yield archive


def unpack(chunks: Iterable[bytes], destination: Path) -> None:
    """Write the regular files of an archive of one folder into `destination`."""
    with tempfile.TemporaryFile() as archive:
        archive.writelines(chunks)
        archive.seek(0)
        with tarfile.open(fileobj=archive) as tar:
            for member in tar:
                parts = PurePosixPath(member.name).parts[1:]  # The first is the folder itself.
                # A link, or a path that climbs, could lead out of the destination.
                if member.isfile() and ".." not in parts:
                    _extract_file(tar, member, destination.joinpath(*parts))


def _add_file(tar: tarfile.TarFile, name: str, content: Path | bytes) -> None:
    with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
        member = tarfile.TarInfo(name)
        member.size = file.seek(0, io.SEEK_END)
        file.seek(0)
        tar.addfile(member, file)


def _extract_file(tar: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    source = tar.extractfile(member)
    assert source, "A regular file always has content."
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        shutil.copyfileobj(source, file)
