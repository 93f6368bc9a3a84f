"""Finds what patterns such as models/**/*.tflite match, with a bound on the work.

The matches are those of `glob.glob`. That function, and wcmatch's too, never returns from a folder
with two links to itself, so the walk is done here and only the names are left to `fnmatch`.
"""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from builder.support.allowance import Allowance

MAX_FOLDERS = 100_000
MAX_NAMES = 2_000_000
MAX_MATCHES = 20_000

_LONGEST_NAME = 255
_WILDCARD = re.compile(r"[*?[]")
_REMEDY = "Start the pattern in a folder nearer to the files, and remove any links that loop."

# A device and an inode identify a folder, whichever links lead to it.
_FolderId = tuple[int, int]


@dataclass(frozen=True)
class _Listing:
    names: list[str]
    folders: list[str]  # These are among the names, and may be links.


class FileSearch:
    """All the patterns of one recipe, or of one command line, share a search and its limits."""

    def __init__(self) -> None:
        self._listings: dict[_FolderId, _Listing] = {}
        self._folders = _allowance(MAX_FOLDERS, "lead through more than {:,} folders")
        self._names = _allowance(MAX_NAMES, "must be compared with more than {:,} names")
        self._matches = _allowance(MAX_MATCHES, "match more than {:,} files")

    def matches(self, pattern: str, folder: Path = Path()) -> list[Path]:
        """Return the sorted matches of a pattern, which may be relative to `folder`."""
        written = PurePath(pattern)
        parts = written.parts[1:] if written.anchor else written.parts
        if "\0" in pattern or any(len(part) > _LONGEST_NAME for part in parts):
            return []
        names_folders = pattern.endswith(("/", "/."))
        paths = {str(folder / written.anchor)}
        for number, part in enumerate(parts, 1):
            wants_files = number == len(parts) and not names_folders
            paths = set(self._step(paths, part, wants_files))
        if set(pattern.rstrip("/").split("/")) == {"**"}:
            # As in a shell, this stands for what is below the folder, and not for the folder.
            paths.discard(str(folder))
        self._matches.spend(len(paths))
        return [Path(path) for path in sorted(paths)]

    def _step(self, folders: set[str], part: str, wants_files: bool) -> Iterator[str]:
        """Follow one part of a pattern from each of the folders that it has reached so far."""
        if part == "**":
            below = self._with_all_below(folders)
            yield from below
            if wants_files:
                yield from self._step(below, "*", wants_files)
            return
        # Unlike pathlib, os.path does not raise for a name that cannot exist.
        exists = os.path.lexists if wants_files else os.path.isdir
        for folder in folders:
            if not _WILDCARD.search(part):
                self._folders.spend()
                if exists(path := _joined(folder, part)):
                    yield path
            elif identity := self._identify(folder):
                listing = self._listing(folder, identity)
                names = listing.names if wants_files else listing.folders
                candidates = names if part.startswith(".") else _visible(names)
                found = fnmatch.filter(candidates, part)
                self._folders.spend(len(found))
                yield from (_joined(folder, name) for name in found)

    def _with_all_below(self, starts: Iterable[str]) -> set[str]:
        """Follow links to folders, except for one that leads back to where the walk came from."""
        found: set[str] = set()
        pending: list[tuple[str, tuple[_FolderId, ...]]] = [(start, ()) for start in sorted(starts)]
        while pending:
            folder, came_through = pending.pop()
            identity = None if folder in found else self._identify(folder)
            if identity and identity not in came_through:
                found.add(folder)
                children = _visible(self._listing(folder, identity).folders)
                self._folders.spend(len(children))
                route = (*came_through, identity)
                pending += [(_joined(folder, name), route) for name in children]
        return found

    def _identify(self, folder: str) -> _FolderId | None:
        # The system looks up every part of a path, so a deep folder costs more.
        self._names.spend(folder.count(os.sep))
        try:
            status = os.stat(folder)  # noqa: PTH116
        except (OSError, ValueError):
            return None
        return status.st_dev, status.st_ino

    def _listing(self, folder: str, identity: _FolderId) -> _Listing:
        if listing := self._listings.get(identity):
            self._names.spend(len(listing.names))
            return listing
        listing = self._listings[identity] = _Listing([], [])
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    self._names.spend()
                    listing.names.append(entry.name)
                    if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
                        listing.folders.append(entry.name)
        except OSError:
            pass  # As in a shell, a folder that cannot be read holds no match.
        return listing


def _allowance(limit: int, problem: str) -> Allowance:
    return Allowance(limit, f"The patterns {problem.format(limit)}.", _REMEDY)


def _visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith(".")]


def _joined(folder: str, name: str) -> str:
    """Paths stay plain text during the search, because pathlib is many times slower."""
    return os.path.join(folder, name)  # noqa: PTH118
