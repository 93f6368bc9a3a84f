"""Reads a zip or tar archive that nobody has vouched for. Nothing is ever written to disk."""

import io
import lzma
import posixpath
import sys
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import IO, cast

from builder.support import zip_files
from builder.support.errors import InputError
from builder.support.input_files import file_size, open_file
from builder.support.units import MIB
from builder.verify.audit.archive_budget import ArchiveBudget, refusal
from builder.verify.audit.elf_file import ELF_MAGIC
from builder.verify.audit.tar_stream import TarStream

# This maps the path of each file in an archive to its content.
Members = dict[str, bytes]

_ZIP_MAGIC = b"PK"
_MAX_LINKS_FOLLOWED = 8  # Links can form a loop.
_LONGEST_PATH = 1024  # macOS can create no longer one.
_MAX_GLOBAL_PAX_FIELDS = 32  # tarfile copies each of them into every member.

_SIGNS_OF_DAMAGE = (*zip_files.SIGNS_OF_DAMAGE, tarfile.TarError, lzma.LZMAError, IndexError)
_NAME_AN_ARTIFACT = "Name a .whl, .aar, .jar or .tar.gz file"


def read_artifact(path: Path) -> Members:
    """Read an archive, or read a bare shared library as if it were alone in one."""
    budget = ArchiveBudget(str(path))
    with open_file(path, f"{_NAME_AN_ARTIFACT}.") as file:
        if not _starts_with(file, ELF_MAGIC):
            return _read_members(file, str(path), budget)
        budget.unpacked.spend(file_size(file))
        # The audit finds libraries by their suffix.
        name = path.name if ".so" in path.name else f"{path.name}.so"
        return {_as_valid_text(name): file.read()}


def read_archive(source: Path | bytes, label: str) -> Members:
    """Read every file, and each link as the file that it points to. Errors name it as `label`."""
    if not isinstance(source, Path):
        return _read_members(io.BytesIO(source), label, ArchiveBudget(label))
    with open_file(source, f"{_NAME_AN_ARTIFACT}.") as file:
        return _read_members(file, label, ArchiveBudget(label))


def read_own_archive(content: bytes, label: str) -> Members:
    """Read back what this program has just packed, which may hold a user's largest models."""
    return _read_members(io.BytesIO(content), label, ArchiveBudget(label, max_unpacked=sys.maxsize))


def read_nested_archives(outer: Members, names: Iterable[str], label: str) -> Members:
    """Read the archives of these names into one, with what `outer` has left of the budget."""
    budget = ArchiveBudget(f"{label}, with the archives inside it,")
    budget.members.spend(len(outer))
    budget.unpacked.spend(sum(map(len, outer.values())))
    files: Members = {}
    for name in names:
        files |= _read_members(io.BytesIO(outer[name]), f"{name} in {label}", budget)
    return files


def _read_members(stream: IO[bytes], label: str, budget: ArchiveBudget) -> Members:
    members: Members = {}
    read_files = _zip_files if _starts_with(stream, _ZIP_MAGIC) else _tar_files
    try:
        for written_name, content in read_files(stream, label, budget):
            name = _checked_name(written_name, label)
            if name in members:
                raise refusal(label, f"has a repeated path, {name[:200]!r}")
            budget.spend_on_parsing(name, len(content))
            members[name] = content
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(
            f"{label} is not a readable zip or tar archive.",
            f"{_NAME_AN_ARTIFACT}, or download it again.",
        ) from error
    return members


def _checked_name(name: str, label: str) -> str:
    if len(name) > _LONGEST_PATH:
        raise refusal(label, f"has a path of more than {_LONGEST_PATH:,} characters")
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts:
        raise refusal(label, f"has an escaping path, {name[:200]!r}")
    if not path.name:
        raise refusal(label, "holds a file that has no name")
    return _as_valid_text(str(path))


def _as_valid_text(name: str) -> str:
    """A name's bytes need not be UTF-8, but a check that quotes the name must be."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _starts_with(stream: IO[bytes], magic: bytes) -> bool:
    start = stream.read(len(magic))
    stream.seek(0)
    return start == magic


def _whole(file: IO[bytes]) -> bytes:
    """Joining the pieces would hold the content twice, while a BytesIO hands over its buffer."""
    content = io.BytesIO()
    content.writelines(zip_files.pieces(file))
    return content.getvalue()


def _zip_files(stream: IO[bytes], label: str, budget: ArchiveBudget) -> Iterator[tuple[str, bytes]]:
    with zip_files.open_zip(stream, budget.zip_directories) as archive:
        listed = archive.infolist()
        budget.members.spend(len(listed))
        budget.unpacked.spend(sum(map(zip_files.work_to_unpack, listed)))
        for member in listed:
            if not zip_files.has_common_compression(member):
                raise refusal(label, "uses a compression method that installers do not read")
            # ZipInfo.is_dir raises for an empty name.
            if not member.filename.endswith("/"):
                with archive.open(member) as file:
                    yield member.filename, _whole(file)


def _tar_files(file: IO[bytes], label: str, budget: ArchiveBudget) -> Iterator[tuple[str, bytes]]:
    contents: Members = {}
    links: dict[str, str] = {}
    stream = TarStream(file, budget)
    with tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8") as archive:
        for member in archive:
            budget.members.spend()
            if len(archive.pax_headers) > _MAX_GLOBAL_PAX_FIELDS:
                raise refusal(label, "has over-long headers")
            path = posixpath.normpath(member.name)
            with stream.reading_content():
                if member.issym():
                    target = posixpath.join(posixpath.dirname(path), member.linkname)
                    links[member.name] = posixpath.normpath(target)
                elif member.islnk():
                    links[member.name] = posixpath.normpath(member.linkname)
                elif member.isfile():
                    contents[path] = _tar_content(archive, member, budget)
                    yield member.name, contents[path]
    stream.read_to_the_end()
    for name, content in _linked_files(links, contents):
        # A link takes no memory, but the audit reads its file once more.
        budget.unpacked.spend(len(content))
        yield name, content


def _tar_content(archive: tarfile.TarFile, member: tarfile.TarInfo, budget: ArchiveBudget) -> bytes:
    # The stream never sees a sparse file's holes. Any other file that cannot fit is refused unread.
    if member.issparse() or member.size > budget.unpacked.left + MIB:
        budget.unpacked.spend(member.size)
    file = archive.extractfile(member)
    assert file
    return _whole(file)


def _linked_files(links: Mapping[str, str], contents: Members) -> Iterator[tuple[str, bytes]]:
    targets = {posixpath.normpath(name): target for name, target in links.items()}
    for name, target in links.items():
        for _ in range(_MAX_LINKS_FOLLOWED):
            target = targets.get(target, target)
        if target in contents:
            yield name, contents[target]
