"""A build's output folder. Our files in it change all at once, and the user's are kept."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder.formats import manifest
from builder.formats.manifest import ArtifactRecord, Manifest, read_manifest
from builder.publish import sbom
from builder.publish.own_files import (
    CHECKSUMS,
    REPORT,
    SUMMARIES,
    finish_removal,
    obstructions,
    set_aside,
)
from builder.publish.report import render_report
from builder.support.digests import file_digest
from builder.support.errors import InputError, SetupError
from builder.support.input_files import bad_path
from builder.support.interrupts import uninterrupted
from builder.support.locks import named_lock


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # If the path is a link, the folder behind it is replaced and the link stays.
        self._place = Path(os.path.realpath(path))
        self._incoming = self._place.with_name(f".{self._place.name}.incoming")

    def previous(self) -> Manifest | None:
        """Read what is there now, and refuse a place that a build could or should not replace."""
        with self._exclusive():
            self._require_writable()
            return self._require_ours()

    def _require_writable(self) -> None:
        candidates = (self._place, *self._place.parents)
        existing = next(path for path in candidates if os.path.lexists(path))
        if not existing.is_dir() or not os.access(existing, os.W_OK):
            raise InputError(
                f"Cannot write to {self.path}: {existing} is not a writable folder.",
                "Choose another --out.",
            )

    def _require_ours(self) -> Manifest | None:
        published = read_manifest(self.path)
        if published is None and self.path.is_dir() and any(self.path.iterdir()):
            raise InputError(
                f"{self.path} is not empty, and has no {manifest.FILENAME} that this release can "
                "read. So it holds files that no build put there, for all that we can tell.",
                "Move or delete the folder, or choose another --out.",
            )
        return published

    def newest_sibling(self) -> Manifest | None:
        """Find the last build of another version, to compare a new version with."""
        found = self.path.parent.glob(f"[!.]*/{manifest.FILENAME}")
        newest = max(found, key=lambda path: path.stat().st_mtime, default=None)
        return read_manifest(newest.parent) if newest else None

    def is_intact(self, artifact: ArtifactRecord) -> bool:
        files = {artifact.path: artifact.sha256, **artifact.companions}
        if not all((self.path / name).is_file() for name in SUMMARIES):
            return False
        return all(self._holds(name, digest) for name, digest in files.items())

    def _holds(self, name: str, digest: str) -> bool:
        path = self.path / name
        return _is_inside(name) and path.is_file() and file_digest(path) == digest

    def copy_out(self, artifact: ArtifactRecord, staged: Path) -> None:
        for name in (artifact.path, *artifact.companions):
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path / name, staged / name)

    def replace(self, staged: Path, built: Manifest, previous: Manifest | None) -> None:
        """Put the staged files in place of ours. The report compares them with `previous`."""
        write_summary(staged, built, previous)
        with self._exclusive(), uninterrupted():
            # The folder may have changed during the build, so it is looked at again.
            self._require_ours()
            if in_the_way := obstructions(self._place, staged):
                raise InputError(
                    f"{self.path / in_the_way[0]} is not ours to replace, and this build has a "
                    "file of that name.",
                    "Move it, and build again. The compile is in the cache.",
                )
            # The copy is on the folder's own file system, where a rename cannot half happen.
            shutil.copytree(staged, self._incoming)
            if self._place.exists():
                # A folder that was made private stays so, since the user's files return to it.
                shutil.copymode(self._place, self._incoming)
                self._place.rename(set_aside(self._place))
            self._incoming.rename(self._place)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        try:
            with named_lock("output", str(self._place)):
                self._tidy()
                try:
                    yield
                finally:
                    self._tidy()
        except OSError as error:
            raise bad_path(error) or SetupError(
                f"Cannot write to {self.path}: {error.strerror or error}.",
                "Free some space, or choose another --out. What was there is unchanged.",
            ) from error

    def _tidy(self) -> None:
        """Finish or undo a replacement, even one that `kill -9` cut short."""
        outgoing = set_aside(self._place)
        if outgoing.exists() and not self._place.exists():
            outgoing.rename(self._place)
        finish_removal(self._place)
        shutil.rmtree(self._incoming, ignore_errors=True)


def write_summary(folder: Path, built: Manifest, previous: Manifest | None) -> None:
    """Add the SBOM, SHA256SUMS, the manifest and the report to a folder of artifacts."""
    (folder / sbom.FILENAME).write_bytes(sbom.sbom_for(built))
    digests = {sbom.FILENAME: file_digest(folder / sbom.FILENAME)}
    for artifact in built.artifacts:
        digests |= {artifact.path: artifact.sha256, **artifact.companions}
    sums = "".join(f"{digest}  {name}\n" for name, digest in sorted(digests.items()))
    (folder / CHECKSUMS).write_bytes(sums.encode())
    (folder / manifest.FILENAME).write_bytes(manifest.as_json(built).encode())
    (folder / REPORT).write_bytes(render_report(built, previous).encode())


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts
