"""One product's part of a store.

A build enters by one rename, once every check has passed, and is never changed. The indexes and
`latest` are derived from the builds that are there, so the next run repairs what a crash left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from builder.formats.manifest import Manifest, read_manifest
from builder.formats.nightly_version import NightlyVersion, parse_version
from builder.publish.store.indexes import modules_in, write_maven, write_simple_index
from builder.publish.store.retention import Retention
from builder.support import atomic_files


@dataclass(frozen=True)
class ProductBuilds:
    store: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.store / self.name

    @property
    def scratch(self) -> Path:
        """A folder for unfinished work. It is in the store so that one rename can publish it."""
        return self.store / ".work" / self.name

    @property
    def incoming(self) -> Path:
        return self.scratch / "build"

    def folder_of(self, version: NightlyVersion) -> Path:
        return self.folder / str(version)

    def versions(self) -> list[NightlyVersion]:
        """List the builds that are there, oldest first."""
        names = (path.name for path in self.folder.glob("*") if path.is_dir())
        return sorted(version for version in map(parse_version, names) if version)

    def manifest(self, version: NightlyVersion) -> Manifest | None:
        return read_manifest(self.folder_of(version))

    def is_pinned(self, version: NightlyVersion) -> bool:
        return self._pin_marker(version).exists()

    def set_pinned(self, version: NightlyVersion, *, pinned: bool) -> None:
        if pinned:
            self._pin_marker(version).touch()
        else:
            self._pin_marker(version).unlink(missing_ok=True)

    def publish(self, version: str) -> None:
        """Move the incoming build into its place."""
        atomic_files.move_folder(self.incoming, self.folder / version)
        self._write_indexes(leaving=())

    def remove_expired(self, retention: Retention, today: date) -> list[NightlyVersion]:
        expired = retention.expired(self.versions(), today)
        leaving = [version for version in expired if not self.is_pinned(version)]
        # The indexes change first, so that none of them ever names a file that has gone.
        self._write_indexes(leaving)
        for version in leaving:
            self._remove(self.folder_of(version))
        return leaving

    def _write_indexes(self, leaving: Sequence[NightlyVersion]) -> None:
        staying = [self.folder_of(version) for version in self.versions() if version not in leaving]
        if not staying:
            return
        write_simple_index(self.folder, staying)
        write_maven(self.store, staying, leaving=[self.folder_of(version) for version in leaving])
        atomic_files.point_link(self.folder / "latest", staying[-1].name)

    def _remove(self, build: Path) -> None:
        for module in modules_in(build):
            maven_copy = self.store / module / build.name
            if maven_copy.is_dir():
                atomic_files.remove_folder(maven_copy, self.scratch)
        atomic_files.remove_folder(build, self.scratch)

    def _pin_marker(self, version: NightlyVersion) -> Path:
        return self.folder / f"{version}.pinned"
