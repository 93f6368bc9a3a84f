"""What every kind of artifact provides, as `KIND` in builder/artifacts/KIND/kind.py."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from builder.compile.job import BazelJob, Binary
from builder.formats.checks import Check
from builder.formats.manifest import AotRecord, SourceRecord
from builder.models.model import Model
from builder.planning.artifact_options import ArtifactOptions
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.proof.on_device import AndroidLibrary
from builder.verify.proof.runners import Runner

Options = TypeVar("Options", bound=ArtifactOptions)


@dataclass(frozen=True)
class Package:
    """One file that ships, and the files that go beside it, by path in the output folder."""

    name: str
    content: bytes
    platforms: tuple[Platform, ...]
    symbols: Mapping[str, bytes] = field(default_factory=dict)
    extras: Mapping[str, bytes] = field(default_factory=dict)
    checks: Sequence[Check] = ()  # These were settled before the file was packed.
    classes: Sequence[AotRecord] = ()
    is_runnable: bool = True  # If it is not, one of `checks` says why.


class Kind(ABC, Generic[Options]):
    """A build calls these methods from top to bottom. `verify` starts at `recognises`."""

    suffix: ClassVar[str | None] = None  # A file that ends in it is surely of this kind.

    def binaries(self, build: PreparedBuild, options: Options) -> Sequence[Binary]:
        """The runtimes that the plan's workspace must compile for this kind."""
        return ()

    def own_jobs(self, build: PreparedBuild, options: Options) -> Sequence[BazelJob]:
        """Any other work that this kind has for Bazel."""
        return ()

    @abstractmethod
    def pack(self, build: PreparedBuild, options: Options, built: Path) -> Sequence[Package]:
        """Make the files that ship out of what Bazel left in the folder `built`."""

    def own_sources(self) -> Sequence[SourceRecord]:
        """The third-party code that only this kind holds."""
        return ()

    def models_to_prove(self, build: PreparedBuild) -> Sequence[Model]:
        return build.runtime.models

    @abstractmethod
    def recognises(self, members: Members) -> bool:
        """Tell whether an archive with these files in it is of this kind."""

    @abstractmethod
    def audit(self, filename: str, members: Members) -> Sequence[Check]:
        """Check a file without running it, whoever built it."""

    def runners(self, path: Path, members: Members, engine_arch: str) -> Sequence[Runner]:
        """The programs that run models on this file in a Linux container."""
        return ()

    def android_libraries(self, path: Path, members: Members) -> Sequence[AndroidLibrary]:
        """The libraries in this file that can run models on an Android device."""
        return ()
