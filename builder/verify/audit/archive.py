"""Reads a zip or tar archive that nobody has vouched for. Nothing is ever written to disk."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, cast

from builder.support.errors import InputError
from builder.support.units import GIB, MIB
from builder.verify.audit.elf import ELF_MAGIC

MAX_MEMBERS = 20_000
MAX_UNPACKED = 1 * GIB

# This maps the path of each file in an archive to its content.
Members = dict[str, bytes]

_ZIP_MAGIC = b"PK"
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_LINKS_FOLLOWED = 8  # Links can form a loop.

# The standard library reports a damaged archive in all these ways.
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
    RuntimeError,
)


def read_artifact(path: Path) -> Members:
    """Read an archive, or read a bare shared library as if it were alone in one."""
    # If the file cannot be opened, `read_archive` says why.
    with suppress(OSError), path.open("rb") as file:
        if _starts_with(file, ELF_MAGIC):
            _require_size(str(path), path.stat().st_size)
            # The audit finds libraries by their suffix.
            name = path.name if ".so" in path.name else f"{path.name}.so"
            return {name: file.read()}
    return read_archive(path, str(path))


def read_archive(source: Path | bytes, label: str) -> Members:
    """Read every file, and each link as the file that it points to. Errors name it as `label`."""
    try:
        stream = source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror}.", "Check the path.") from error
    members: Members = {}
    with stream:
        read_files = _zip_files if _starts_with(stream, _ZIP_MAGIC) else _tar_files
        try:
            for name, content in read_files(stream, label):
                path = PurePosixPath(name.replace("\\", "/"))
                if path.is_absolute() or ".." in path.parts or str(path) in members:
                    raise _refusal(label, f"has a repeated or escaping path, {name[:200]!r}")
                members[str(path)] = content
        except _SIGNS_OF_DAMAGE as error:
            raise InputError(
                f"{label} is not a readable zip or tar archive.",
                "Name a .whl, .aar, .jar or .tar.gz file, or download it again.",
            ) from error
    return members


def _starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    while piece := stream.read(MIB):
        yield piece


def _zip_files(stream: IO[bytes], label: str) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(stream) as archive:
        listed = archive.infolist()
        _require_count(label, len(listed))
        _require_size(label, sum(member.file_size for member in listed))
        for member in listed:
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise _refusal(label, "uses a compression method that installers do not read")
            if not member.is_dir():
                with archive.open(member) as file:
                    # One whole read would unpack data that is longer than its header admits.
                    yield member.filename, b"".join(_pieces(file))


def _tar_files(stream: IO[bytes], label: str) -> Iterator[tuple[str, bytes]]:
    is_gzip = _starts_with(stream, _GZIP_MAGIC)
    if is_gzip:
        # tarfile can read gzip too, but it ignores the checksum at the end.
        stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))

    contents: dict[PurePosixPath, bytes] = {}
    links: dict[PurePosixPath, PurePosixPath] = {}
    unpacked_size = 0
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for count, member in enumerate(archive, 1):
            unpacked_size += member.size
            _require_count(label, count)
            _require_size(label, unpacked_size)
            path = PurePosixPath(member.name)
            if member.issym():
                links[path] = path.parent / member.linkname
            elif member.islnk():
                links[path] = PurePosixPath(member.linkname)
            elif member.isfile() and (file := archive.extractfile(member)):
                contents[path] = file.read()
                yield member.name, contents[path]

    if is_gzip:
        # The checksum is compared only once the stream has been read to its end.
        for piece in _pieces(stream):
            unpacked_size += len(piece)
            _require_size(label, unpacked_size)
    yield from _linked_files(links, contents)


def _linked_files(
    links: Mapping[PurePosixPath, PurePosixPath], contents: Mapping[PurePosixPath, bytes]
) -> Iterator[tuple[str, bytes]]:
    for path, target in links.items():
        for _ in range(_MAX_LINKS_FOLLOWED):
            target = links.get(target, target)
        if target in contents:
            yield str(path), contents[target]


def _require_count(label: str, count: int) -> None:
    if count > MAX_MEMBERS:
        raise _refusal(label, f"holds more than {MAX_MEMBERS:,} files")


def _require_size(label: str, unpacked_size: int) -> None:
    if unpacked_size > MAX_UNPACKED:
        raise _refusal(label, "unpacks to more than 1 GiB")


def _refusal(label: str, problem: str) -> InputError:
    return InputError(f"{label} {problem}.", "No TensorFlow Lite runtime does. Do not install it.")
