"""Reads a zip or tar archive that nobody has vouched for. Nothing is ever written to disk."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, cast

from builder.support.errors import InputError
from builder.support.units import GIB, MIB

MAX_MEMBERS = 20_000
MAX_UNPACKED = 1 * GIB

Members = dict[str, bytes]

_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, ValueError, NotImplementedError, RuntimeError),
)


def read_artifact(path: Path) -> Members:
    """An archive's files. A bare shared library reads as an archive of itself."""
    with suppress(OSError), path.open("rb") as file:
        if file.read(4) == b"\x7fELF":
            _check_limits(str(path), 1, path.stat().st_size)
            return {path.name if ".so" in path.name else f"{path.name}.so": path.read_bytes()}
    return read_archive(path, str(path))


def read_archive(source: Path | bytes, label: str) -> Members:
    """Every file's content, by its path. A link reads as the file that it points to."""
    try:
        stream = source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror}.", "Check the path.") from error
    members: Members = {}
    with stream:
        entries = _zip_entries if stream.read(2) == b"PK" else _tar_entries
        stream.seek(0)
        try:
            for name, content in entries(stream, label):
                path = PurePosixPath(name.replace("\\", "/"))
                if path.is_absolute() or ".." in path.parts or str(path) in members:
                    raise _refusal(label, f"has a repeated or escaping path, {name[:200]!r}")
                members[str(path)] = content
        except _DAMAGE as error:
            raise InputError(
                f"{label} is not a readable zip or tar archive.",
                "Name a .whl, .aar, .jar or .tar.gz file, or download it again.",
            ) from error
    return members


def _zip_entries(stream: IO[bytes], label: str) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        listed = archive.infolist()
        _check_limits(label, len(listed), sum(member.file_size for member in listed))
        for member in listed:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _refusal(label, "uses a compression method that installers do not read")
            if not member.is_dir():
                with archive.open(member) as file:
                    # In pieces, so that data longer than its header admits is never unpacked.
                    yield member.filename, b"".join(iter(lambda: file.read(MIB), b""))


def _tar_entries(stream: IO[bytes], label: str) -> Iterator[tuple[str, bytes]]:
    contents: dict[PurePosixPath, bytes] = {}
    links: dict[PurePosixPath, PurePosixPath] = {}
    total = 0
    is_gzip = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    if is_gzip:  # tarfile's own reader ignores the checksum at its end
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for count, member in enumerate(archive, 1):
            _check_limits(label, count, total := total + member.size)
            path = PurePosixPath(member.name)
            if member.issym() or member.islnk():
                links[path] = (path.parent if member.issym() else PurePosixPath()) / member.linkname
            elif member.isfile() and (file := archive.extractfile(member)):
                contents[path] = file.read()
                yield member.name, contents[path]
    while is_gzip and (rest := stream.read(MIB)):
        _check_limits(label, 0, total := total + len(rest))
    for path, target in links.items():
        for _ in range(8):
            target = links.get(target, target)
        if target in contents:
            yield str(path), contents[target]


def _check_limits(label: str, members: int, size: int) -> None:
    if members > MAX_MEMBERS:
        raise _refusal(label, f"holds more than {MAX_MEMBERS:,} files")
    if size > MAX_UNPACKED:
        raise _refusal(label, "unpacks to more than 1 GiB")


def _refusal(label: str, problem: str) -> InputError:
    return InputError(f"{label} {problem}.", "No TensorFlow Lite runtime does. Do not install it.")
