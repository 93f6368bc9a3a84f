"""A build's output folder, which is replaced whole or left alone."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder.formats import manifest
from builder.formats.manifest import ArtifactRecord, Manifest, read_manifest
from builder.publish import sbom
from builder.publish.report import render_report
from builder.support.digests import file_digest
from builder.support.errors import InputError, SetupError
from builder.support.interrupts import uninterrupted
from builder.support.locks import named_lock

_REPORT, _SUMS = "report.html", "SHA256SUMS"


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._incoming = path.with_name(f".{path.name}.incoming")
        self._outgoing = path.with_name(f".{path.name}.outgoing")

    def previous(self) -> Manifest | None:
        """Read what is there now, and refuse a place that a build could or should not replace."""
        with self._exclusive():
            existing = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
            if not existing.is_dir() or not os.access(existing, os.W_OK):
                raise InputError(
                    f"Cannot write to {self.path}: {existing} is not a writable folder.",
                    "Choose another --out.",
                )
            ours = any((self.path / name).exists() for name in (manifest.FILENAME, _SUMS))
            if existing == self.path and not ours and any(self.path.iterdir()):
                raise InputError(
                    f"{self.path} holds files that no build put there, and would be replaced.",
                    "Move them, or choose another --out.",
                )
            return read_manifest(self.path)

    def newest_sibling(self) -> Manifest | None:
        """Find the last build of another version, to compare a new version with."""
        found = self.path.parent.glob(f"[!.]*/{manifest.FILENAME}")
        newest = max(found, key=lambda path: path.stat().st_mtime, default=None)
        return read_manifest(newest.parent) if newest else None

    def is_intact(self, artifact: ArtifactRecord) -> bool:
        files = {artifact.path: artifact.sha256, **artifact.companions}
        summaries = (_REPORT, _SUMS, sbom.FILENAME)
        if not all((self.path / name).is_file() for name in summaries):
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
        write_summary(staged, built, previous)
        with self._exclusive(), uninterrupted():
            # The copy is on the folder's own file system, where a rename cannot half happen.
            shutil.copytree(staged, self._incoming)
            if self.path.exists():
                self.path.rename(self._outgoing)
            self._incoming.rename(self.path)

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        try:
            with named_lock("output", str(self.path.resolve())):
                self._tidy()
                try:
                    yield
                finally:
                    self._tidy()
        except OSError as error:
            raise SetupError(
                f"Cannot write to {self.path}: {error.strerror or error}.",
                "Free some space, or choose another --out. What was there is unchanged.",
            ) from error

    def _tidy(self) -> None:
        """Finish with a replacement that ended early, even by `kill -9`."""
        if self._outgoing.exists() and not self.path.exists():
            self._outgoing.rename(self.path)
        for leftover in (self._incoming, self._outgoing):
            shutil.rmtree(leftover, ignore_errors=True)


def write_summary(folder: Path, built: Manifest, previous: Manifest | None) -> None:
    """Add the SBOM, SHA256SUMS, the manifest and the report to a folder of artifacts."""
    (folder / sbom.FILENAME).write_bytes(sbom.sbom_for(built))
    digests = {sbom.FILENAME: file_digest(folder / sbom.FILENAME)}
    for artifact in built.artifacts:
        digests |= {artifact.path: artifact.sha256, **artifact.companions}
    sums = "".join(f"{digest}  {name}\n" for name, digest in sorted(digests.items()))
    (folder / _SUMS).write_bytes(sums.encode())
    (folder / manifest.FILENAME).write_bytes(manifest.as_json(built).encode())
    (folder / _REPORT).write_bytes(render_report(built, previous).encode())


def _is_inside(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts
