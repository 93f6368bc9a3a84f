"""Opens a zip archive that nobody has vouched for: an artifact, an .npz file or a Keras model."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, cast

from builder.support.allowance import Allowance
from builder.support.units import MIB

MAX_DIRECTORY_BYTES = 8 * MIB

SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    ValueError,
    RuntimeError,
)
"""The standard library reports a damaged zip in all these ways."""


def directory_allowance(label: str, remedy: str) -> Allowance:
    problem = f"has a table of contents of more than {MAX_DIRECTORY_BYTES // MIB} MiB"
    return Allowance(MAX_DIRECTORY_BYTES, f"{label} {problem}.", remedy)


def open_zip(stream: IO[bytes], directory: Allowance) -> zipfile.ZipFile:
    """zipfile reads the whole table of contents at once, however large, so that is metered."""
    metered = _MeteredStream(stream, directory)
    archive = zipfile.ZipFile(cast(IO[bytes], metered))
    metered.allowance = None
    return archive


def has_common_compression(member: zipfile.ZipInfo) -> bool:
    """zipfile cannot limit how much it unpacks at a time with any other method."""
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def work_to_unpack(member: zipfile.ZipInfo) -> int:
    """Count the packed bytes if they are more, since members can share a long, empty stream."""
    return max(member.file_size, member.compress_size)


def pieces(stream: IO[bytes]) -> Iterator[bytes]:
    """One whole read of a member would unpack data that is longer than its header admits."""
    while piece := stream.read(MIB):
        yield piece


class _MeteredStream:
    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self.allowance: Allowance | None = allowance
        self._stream = stream
        self._size = stream.seek(0, io.SEEK_END)
        self.seek = stream.seek
        self.tell = stream.tell
        self.seekable = stream.seekable

    def read(self, size: int = -1) -> bytes:
        # Python sets aside as much memory as is asked for, even if the file is shorter.
        left = max(self._size - self._stream.tell(), 0)
        size = left if size < 0 else min(size, left)
        if self.allowance:
            self.allowance.spend(size)
        return self._stream.read(size)
