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
from builder.publish.own_files import (
    finish_removal,
    own_files,
    remove_files,
    set_aside,
    users_files,
)
from builder.publish.store.indexes import maven_files, write_maven, write_simple_index
from builder.publish.store.retention import Retention
from builder.support import atomic_files
from builder.support.errors import InputError

SCRATCH = ".work"
_LATEST = "latest"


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
        return self.store / SCRATCH / self.name

    @property
    def incoming(self) -> Path:
        return self.scratch / "build"

    def folder_of(self, version: NightlyVersion) -> Path:
        return self.folder / str(version)

    def versions(self) -> list[NightlyVersion]:
        """List the builds that are there, oldest first. A folder with no manifest is no build."""
        return [
            version
            for version in self._names_of_versions()
            # A link that the user has made to a build is not a second build.
            if not self.folder_of(version).is_symlink() and self.manifest(version)
        ]

    def last_version_taken(self) -> NightlyVersion | None:
        """Count anything that is named as a version, since a build must not replace it."""
        return max(self._names_of_versions(), default=None)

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
        """Remove our files of each expired build. Any of the user's stay where they were."""
        self._finish_removals()
        expired = retention.expired(self.versions(), today)
        leaving = [version for version in expired if not self.is_pinned(version)]
        # The indexes change first, so that none of them ever names a file that has gone.
        self._write_indexes(leaving)
        for version in leaving:
            build = self.folder_of(version)
            remove_files(self.store, maven_files(build))
            # After this rename the build is gone, however far the deleting gets.
            build.rename(set_aside(build))
        self._finish_removals()
        return leaving

    def _finish_removals(self) -> None:
        for outgoing in self.folder.glob(".*.outgoing"):
            name = outgoing.name.removeprefix(".").removesuffix(".outgoing")
            if name == _LATEST or parse_version(name):
                finish_removal(self.folder / name)

    def _write_indexes(self, leaving: Sequence[NightlyVersion]) -> None:
        staying = [self.folder_of(version) for version in self.versions() if version not in leaving]
        if not staying:
            return
        write_simple_index(self.folder, staying)
        write_maven(self.store, staying, leaving=[self.folder_of(version) for version in leaving])
        self._point_latest_at(staying[-1])

    def _point_latest_at(self, build: Path) -> None:
        latest = self.folder / _LATEST
        if latest.exists() and not latest.is_symlink():
            # This is our own copy of a build, or one that a tool left by following the link.
            if not latest.is_dir() or users_files(latest):
                raise InputError(
                    f"{latest} should be a link to the newest build, and is not ours to replace.",
                    "Move it away, and run this again.",
                )
            latest.rename(set_aside(latest))
            finish_removal(latest)
        if not atomic_files.point_link(latest, build.name):
            self._copy_as_latest(build)

    def _copy_as_latest(self, build: Path) -> None:
        """Where there can be no link, a copy takes its place."""
        copy = self.scratch / _LATEST
        for name in own_files(build):
            atomic_files.link_file(build / name, copy / name)
        latest = self.folder / _LATEST
        latest.unlink(missing_ok=True)  # A user with more rights may have left a link.
        atomic_files.move_folder(copy, latest)

    def _names_of_versions(self) -> list[NightlyVersion]:
        names = (path.name for path in self.folder.glob("*") if path.suffix != ".pinned")
        return sorted(version for version in map(parse_version, names) if version)

    def _pin_marker(self, version: NightlyVersion) -> Path:
        return self.folder / f"{version}.pinned"
