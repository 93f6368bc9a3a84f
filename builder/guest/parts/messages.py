"""The job that the host gives to install.py, and the events that come back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

CERTIFICATES = "ca-bundle.pem"
SUPPLIED_FOLDER = "supplied"  # Source archives that the user has are sent into this folder.


@dataclass(frozen=True)
class Placement:
    """Where an archive's files go. A pattern is a path in the archive, and * also matches a /."""

    folder: str
    keep: tuple[str, ...] = ()  # If there is none, all is kept. Each must match something.
    drop: tuple[str, ...] = ()
    strip: int = 0  # This many leading folders are taken off each path, and left out of patterns.


@dataclass(frozen=True)
class CondaPackages:
    """Packages of conda-forge, with all that they depend on but those in `without`."""

    specs: tuple[str, ...]
    subdir: str
    published_before: str
    placement: Placement
    without: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # If it names any packages, no others are installed.


@dataclass(frozen=True)
class DebianPackage:
    """One package's files. Nothing that it depends on comes with it, and no script of it runs."""

    name: str
    version: str  # A * in it stands for any text.
    arch: str
    suite: str
    placement: Placement


@dataclass(frozen=True)
class PypiWheels:
    requirements: tuple[str, ...]
    placement: Placement
    target_flags: tuple[str, ...] = ()  # These tell pip of a Python other than its own.


@dataclass(frozen=True)
class PoolFile:
    """A file in Debian's pool, which is known by its digest and not looked up in an index."""

    path: str
    sha256: str
    placement: Placement
    copy_to: str | None = None  # The archive itself is kept in this folder.


@dataclass(frozen=True)
class Part:
    name: str
    conda: tuple[CondaPackages, ...] = ()
    debian: tuple[DebianPackage, ...] = ()
    pypi: tuple[PypiWheels, ...] = ()
    pool: tuple[PoolFile, ...] = ()
    # These commands run side by side, once the files of every part are in place.
    finish: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class InstallJob:
    parts: Sequence[Part]
    receipts: str  # Each part gets a file in this folder, which lists what it was made from.
    solver: str  # pip installs this to look up conda's packages. It does not stay in the image.
    snapshot: str  # A file that has left the pool comes from Debian's archive as of this time.
    source_mirror: str | None
    # Proxies and mirrors can hold passwords, and an image would keep a container's variables.
    environment: Mapping[str, str]


@dataclass(frozen=True)
class InstallProgress:
    bytes_done: int
    bytes_known: int  # This grows while the indexes are still being read.
    unfinished: Sequence[str]
    is_downloading: bool


@dataclass(frozen=True)
class InstallFailed:
    reason: str
    is_source_archive: bool = False


InstallEvent = InstallProgress | InstallFailed
