"""Writes archives whose bytes depend on nothing but the files in them."""

import gzip
import io
import shlex
import stat
import tarfile
import zipfile
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path

# Every member gets this time. A zip cannot hold one before 1980, in any time zone.
_MEMBER_TIME = datetime(1980, 2, 1, tzinfo=timezone.utc)
_MADE_ON_UNIX = 3


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zip_member(name), content)
    return buffer.getvalue()


def zip_member(name: str) -> zipfile.ZipInfo:
    """Describe a file in a zip with nothing that depends on when or where we run."""
    member = zipfile.ZipInfo(name, date_time=_MEMBER_TIME.timetuple()[:6])
    member.compress_type = zipfile.ZIP_DEFLATED
    member.create_system = _MADE_ON_UNIX
    # A zip that was made on Unix keeps a file's mode in the upper half of this field.
    member.external_attr = (stat.S_IFREG | _mode(name)) << 16
    return member


def tar_gz_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with (
        gzip.GzipFile(fileobj=buffer, mode="wb", mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            member.mode = _mode(name)
            member.mtime = int(_MEMBER_TIME.timestamp())
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def files_in(folder: Path, prefix: str = "") -> dict[str, bytes]:
    """Read the files below `folder` in a fixed order, and start each one's name with `prefix`."""
    return {
        prefix + path.relative_to(folder).as_posix(): path.read_bytes()
        # Windows would sort the paths themselves without regard to case.
        for path in sorted(folder.rglob("*"), key=lambda path: path.parts)
        if path.is_file()
    }


def _mode(name: str) -> int:
    return 0o755 if name.endswith(".so") else 0o644


def unpacking_line(filename: str) -> str:
    """Give the command that unpacks a .tar.gz into a folder for CMAKE_PREFIX_PATH."""
    folder = shlex.quote(f"./{filename.removesuffix('.tar.gz')}")
    return f"mkdir {folder} && tar -xzf {shlex.quote(f'./{filename}')} -C {folder}"
