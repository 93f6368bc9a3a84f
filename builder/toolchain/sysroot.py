"""Describes a root file system that the user brings. planning/sysroot_layout.py examines one."""

import fnmatch
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from builder.support.errors import InputError

Links = dict[PurePosixPath, PurePosixPath]

_TOP = PurePosixPath("/")
_MOST_NESTED_LINKS = 40  # Linux follows no more either.


@dataclass(frozen=True)
class RootFolder:
    """Reads a folder as its own machine would, so that an absolute link stays inside it."""

    folder: Path

    def real_path(
        self, path: PurePosixPath, links: Links | None = None, depth: int = 0
    ) -> PurePosixPath:
        """Follow every link on the path, and note in `links` where each leads."""
        if depth > _MOST_NESTED_LINKS:
            raise InputError(f"{self.folder}: {path} leads into a loop of links.", "Mend the link.")
        links = {} if links is None else links
        real = _TOP
        for part in path.parts:
            step = real.parent if part == ".." else real / part
            on_host = self._unresolved(step)
            if step != _TOP and on_host.is_symlink():
                target = real / on_host.readlink().as_posix()
                links[step] = self.real_path(target, links, depth + 1)
            real = links.get(step, step)
        return real

    def on_host(self, path: PurePosixPath) -> Path:
        return self._unresolved(self.real_path(path))

    def names_in(self, path: PurePosixPath) -> list[str]:
        folder = self.on_host(path)
        return sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208

    def glob(self, *patterns: str | PurePosixPath) -> list[PurePosixPath]:
        """List what exists at these patterns, which start at the top of the root."""
        return [path for pattern in patterns for path in self._matches(_TOP / pattern)]

    def _matches(self, pattern: PurePosixPath) -> list[PurePosixPath]:
        found = [_TOP]
        for part in pattern.parts[1:]:
            found = [
                parent / name
                for parent in found
                for name in fnmatch.filter(self.names_in(parent), part)
            ]
        return [path for path in found if self.on_host(path).exists()]

    def _unresolved(self, path: PurePosixPath) -> Path:
        return self.folder.joinpath(*path.parts[1:])


@dataclass(frozen=True)
class SysrootPython:
    series: str
    program: PurePosixPath
    standard_library: PurePosixPath
    packages: PurePosixPath  # NumPy is in this folder.
    numpy: str


@dataclass(frozen=True)
class Sysroot:
    """Each of its paths is as the root's own machine would see it."""

    root: RootFolder
    loader: PurePosixPath
    library_folders: tuple[PurePosixPath, ...]
    gcc_folder: PurePosixPath  # This has GCC's start-up files and libgcc.
    cpp_header_folders: tuple[PurePosixPath, ...]
    python: SysrootPython | None = None  # It is looked for only if the recipe has a wheel.
    # Buildroot keeps GCC's files beside the root. Each of these folders is put at a path inside it.
    additions: tuple[tuple[PurePosixPath, Path], ...] = ()

    def has_library(self, name: str) -> bool:
        beside = (folder / name for _, folder in self.additions)
        inside = (folder / name for folder in (self.gcc_folder, *self.library_folders))
        return any(path.exists() for path in beside) or bool(self.root.glob(*inside))
