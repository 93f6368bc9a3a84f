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
"""File contents by relative path."""


@contextmanager
def packed(files: Files) -> Iterator[IO[bytes]]:
    """An archive that depends on nothing but the names and contents of the files."""
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for name, content in sorted(files.items()):
                with (
                    content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file
                ):
                    member = tarfile.TarInfo(name)
                    member.size = file.seek(0, io.SEEK_END)
                    file.seek(0)
                    tar.addfile(member, file)
        archive.seek(0)
        yield archive


def unpack(chunks: Iterable[bytes], destination: Path) -> None:
    """Write the regular files of an archive of one folder into `destination`."""
    with tempfile.TemporaryFile() as archive:
        archive.writelines(chunks)
        archive.seek(0)
        with tarfile.open(fileobj=archive) as tar:
            for member in tar:
                parts = PurePosixPath(member.name).parts[1:]
                if member.isfile() and ".." not in parts and (source := tar.extractfile(member)):
                    target = destination.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(source, file)
