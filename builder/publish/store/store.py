"""The artifact store. docs/nightly.md gives its layout.

A build enters by one rename, once every check has passed, and is never changed. The indexes and
`latest` are derived from the builds that are there, so the next run repairs what a crash left.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from filelock import FileLock, Timeout

from builder.formats.manifest import Manifest, read_manifest
from builder.formats.nightly_version import NightlyVersion, parse_version
from builder.publish.store.indexes import modules_in, write_maven, write_simple_index
from builder.support import atomic_files
from builder.support.errors import InputError, SetupError

FORMAT = 1
RESERVED_NAMES = ("maven", "nights")
_MARKER = "store.json"


@dataclass(frozen=True)
class Retention:
    """A build goes when it is beyond either bound, unless it is pinned or the newest."""

    count: int | None = None
    days: int | None = None

    def expired(self, versions: Sequence[NightlyVersion], today: date) -> list[NightlyVersion]:
        return [
            version
            for newer, version in enumerate(reversed(versions))
            if newer
            and (
                (self.count is not None and newer >= self.count)
                or (self.days is not None and (today - version.day).days > self.days)
            )
        ]


@dataclass(frozen=True)
class ProductBuilds:
    """One product's builds."""

    store: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.store / self.name

    @property
    def scratch(self) -> Path:
        return self.store / ".work" / self.name

    @property
    def incoming(self) -> Path:
        return self.scratch / "build"

    def versions(self) -> list[NightlyVersion]:
        """Oldest first."""
        folders = (path.name for path in self.folder.glob("*") if path.is_dir())
        return sorted(filter(None, map(parse_version, folders)))

    def manifest(self, version: NightlyVersion) -> Manifest | None:
        return read_manifest(self.folder / str(version))

    def pin(self, version: NightlyVersion) -> Path:
        """The file whose presence pins a build."""
        return self.folder / f"{version}.pinned"

    def publish(self, version: str) -> None:
        atomic_files.move_folder(self.incoming, self.folder / version)
        self.refresh()

    def refresh(self, without: Sequence[NightlyVersion] = ()) -> None:
        builds = [self.folder / str(v) for v in self.versions() if v not in without]
        if builds:
            write_simple_index(self.folder, builds)
            write_maven(self.store, builds, leaving=[self.folder / str(v) for v in without])
            atomic_files.point_link(self.folder / "latest", builds[-1].name)

    def retire(self, retention: Retention, today: date) -> list[NightlyVersion]:
        expired = [v for v in retention.expired(self.versions(), today) if not self.pin(v).exists()]
        self.refresh(without=expired)  # first, so that no index names a file that has gone
        for build in (self.folder / str(version) for version in expired):
            for module in modules_in(build):
                if (copy := self.store / module / build.name).is_dir():
                    atomic_files.remove_folder(copy, self.scratch)
            atomic_files.remove_folder(build, self.scratch)
        return expired


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self) -> None:
        """Make an empty store, or check that what is there is one that we can add to."""
        marker = self.path / _MARKER
        if not marker.exists():
            if self.path.is_file() or {p.name for p in self.path.glob("[!.]*")} - {"lost+found"}:
                raise InputError(
                    f"{self.path} holds other things, and is not a store.", "Choose another --out."
                )
            with self.lock("pages"):
                atomic_files.write_file(marker, json.dumps({"format": FORMAT}).encode() + b"\n")
        try:
            readable = json.loads(marker.read_bytes())["format"] <= FORMAT
        except (ValueError, KeyError, TypeError):
            readable = False
        if not readable:
            raise InputError(
                f"{marker} is damaged, or from a later release.", "Upgrade tflite-builder."
            )

    def shelves(self) -> list[ProductBuilds]:
        names = sorted(link.parent.name for link in self.path.glob("[!.]*/latest"))
        return [ProductBuilds(self.path, name) for name in names]

    @contextmanager
    def shelf(self, name: str) -> Iterator[ProductBuilds]:
        """A product's shelf, to this process alone."""
        shelf = ProductBuilds(self.path, name)
        with self.lock(f"product-{name}", wait=False):
            shutil.rmtree(shelf.scratch, ignore_errors=True)
            try:
                yield shelf
            finally:
                shutil.rmtree(shelf.scratch, ignore_errors=True)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """In the store itself, so that it holds for every user. It ends with its process."""
        (self.path / ".locks").mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".locks" / name).acquire(timeout=-1 if wait else 0)
        except Timeout as error:
            raise SetupError(
                f"Another run is using {self.path}.", "Let it end. --timeout bounds a run."
            ) from error
        with held:
            yield
