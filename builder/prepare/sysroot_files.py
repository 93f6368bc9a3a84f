"""Chooses the files of a user's root that a build needs, and packs them for a container.

A whole SDK has gigabytes. A build needs only its headers, its C and C++ libraries, and its Python
with NumPy and the libraries that those load.
"""

import io
import posixpath
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from builder.support.digests import data_digest
from builder.support.errors import InputError
from builder.support.units import GIB
from builder.toolchain.platforms import Platform
from builder.toolchain.roots.own import OwnRoot
from builder.toolchain.sysroot import Links, Sysroot

_MOST_FILES = 200_000
_MOST_BYTES = 2 * GIB

_FILES_TO_LINK_WITH = (
    *("*crt*.o", "ld-*", "libc[.-]*", "libm[.-]*", "libmvec*", "lib*_nonshared.a"),
    *("libdl[.-]*", "libpthread[.-]*", "librt[.-]*", "libgcc*", "libstdc++.*", "libatomic.*"),
)
_UNUSED_PYTHON_FOLDERS = {"site-packages", "dist-packages", "test", "tests", "idlelib", "ensurepip"}


def sysroot_stamp(sysroot: Sysroot) -> str:
    """Return a digest that changes whenever a file that a build needs does."""
    contents = _Contents(sysroot)
    states = {str(path): file.stat() for path, file in contents.files.items()}
    files = {path: (state.st_size, state.st_mtime_ns) for path, state in states.items()}
    return data_digest([files, {str(link): str(end) for link, end in contents.links.items()}])


def sysroot_archives(platforms: Iterable[Platform]) -> dict[str, bytes]:
    """Pack the root of each platform that has one, under the name of the file to send it as."""
    return {
        f"sysroot-{platform.name}.tar": _pack(platform.sysroot, OwnRoot(platform).folder)
        for platform in platforms
        if platform.sysroot
    }


def unpacking_command(archive: str) -> list[str]:
    return ["tar", "--extract", "--no-same-owner", f"--file={archive}", "--directory=/"]


class _Contents:
    """Holds the files and links that a build needs, by their real paths in the root."""

    def __init__(self, sysroot: Sysroot) -> None:
        self._sysroot = sysroot
        self._root = sysroot.root
        self._visited: set[PurePosixPath] = set()
        self.files: dict[PurePosixPath, Path] = {}
        self.links: Links = {}
        self._bytes = 0
        try:
            self._add_what_compiles()
            self._add_python()
        except OSError as error:
            raise _unreadable(error) from error

    def _add_what_compiles(self) -> None:
        sysroot = self._sysroot
        self._add(PurePosixPath("/usr/include"))
        self._add(sysroot.loader)
        for folder in (sysroot.gcc_folder, *sysroot.library_folders):
            for path in self._root.glob(*(folder / name for name in _FILES_TO_LINK_WITH)):
                self._add(path)
        for place, beside in sysroot.additions:
            for file in filter(Path.is_file, sorted(beside.rglob("*"))):
                self._keep(place / file.relative_to(beside).as_posix(), file)

    def _add_python(self) -> None:
        if python := self._sysroot.python:
            self._add(python.program, is_program=True)
            numpy = self._root.glob(python.packages / "numpy*")
            for folder in (python.standard_library, *numpy):
                self._add(folder, without=_UNUSED_PYTHON_FOLDERS)

    def _add(
        self, path: PurePosixPath, *, without: Iterable[str] = (), is_program: bool = False
    ) -> None:
        """Add a folder with all that is in it, or a file with all the libraries that it loads."""
        real = self._root.real_path(path, self.links)
        if real in self._visited:
            return
        self._visited.add(real)
        file = self._root.on_host(real)
        if file.is_file():
            self._keep(real, file)
            if is_program or ".so" in real.name:
                self._add_libraries(_needed_libraries(file))
        for name in self._root.names_in(real):
            if name not in without:
                self._add(real / name, without=without)

    def _keep(self, path: PurePosixPath, file: Path) -> None:
        self.files[path] = file
        self._bytes += file.stat().st_size
        if len(self.files) > _MOST_FILES or self._bytes > _MOST_BYTES:
            raise InputError(
                f"sysroot: the headers, libraries and Python of {self._root.folder} come to more "
                f"than {_MOST_FILES:,} files or {_MOST_BYTES // GIB} GiB.",
                "Name a copy without the headers of packages that the runtime does not use.",
            )

    def _add_libraries(self, names: Iterable[str]) -> None:
        for name in names:
            for folder in self._sysroot.library_folders:
                if self._root.on_host(folder / name).exists():
                    self._add(folder / name)


def _needed_libraries(file: Path) -> Iterator[str]:
    # Quick commands import this module, and have no sysroot.
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with file.open("rb") as stream:
        try:
            elf: Any = ELFFile(stream)
            for segment in elf.iter_segments("PT_DYNAMIC"):
                yield from (tag.needed for tag in segment.iter_tags("DT_NEEDED"))
        except ELFError:
            return  # Some files with a library's name are scripts for the linker.


def _pack(sysroot: Sysroot, destination: str) -> bytes:
    contents = _Contents(sysroot)
    top = destination.lstrip("/")
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, file in contents.files.items():
            member = tarfile.TarInfo(f"{top}{path}")
            # Python's bytecode is valid only beside a source of the same age.
            member.size, member.mtime = file.stat().st_size, int(file.stat().st_mtime)
            member.mode = 0o755
            try:
                with file.open("rb") as content:
                    archive.addfile(member, content)
            except OSError as error:
                raise _unreadable(error) from error
        for link, end in contents.links.items():
            member = tarfile.TarInfo(f"{top}{link}")
            member.type = tarfile.SYMTYPE
            member.linkname = posixpath.relpath(end, link.parent)
            archive.addfile(member)
    return buffer.getvalue()


def _unreadable(error: OSError) -> InputError:
    return InputError(
        f"sysroot: cannot read {error.filename}: {error.strerror}.",
        "Make the root's headers, libraries and Python readable.",
    )
