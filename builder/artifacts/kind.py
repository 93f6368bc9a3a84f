"""Defines what a kind of artifact must provide. docs/adding-a-kind.md has a worked example."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from builder.compile.job import BazelJob, Binary
from builder.formats.checks import Check
from builder.formats.manifest import (
    AotRecord,
    ComponentRecord,
    RequirementRecord,
    SourceRecord,
    StockRecord,
)
from builder.guest.parts.messages import Part
from builder.models.model import Model
from builder.planning.artifact_options import ArtifactOptions
from builder.planning.runtime_plan import RuntimePlan
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.linux_targets import parts_to_prove
from builder.toolchain.platforms import Platform
from builder.verify.audit.archive import Members
from builder.verify.board.facts import BoardFacts
from builder.verify.proof.on_device import AndroidLibrary
from builder.verify.proof.runners import ProofSite, Runner

Options = TypeVar("Options", bound=ArtifactOptions)


@dataclass(frozen=True)
class PackedArtifact:
    """Holds one file that ships, and what goes beside it. Paths start at the output folder."""

    name: str
    content: bytes
    platforms: tuple[Platform, ...]
    # Each shared library inside needs a file of debug symbols with the same build ID.
    symbols: Mapping[str, bytes] = field(default_factory=dict)
    # Any other files to publish go here, such as those of a Maven repository.
    extras: Mapping[str, bytes] = field(default_factory=dict)
    # These checks were settled before the file was packed.
    checks: Sequence[Check] = ()
    # These describe the models that are compiled into the file, if there are any.
    classes: Sequence[AotRecord] = ()
    # If the models cannot be run on this file, one of `checks` must say why.
    is_runnable: bool = True
    # This is the file's package URL, if a package manager knows it by a name.
    purl: str | None = None
    # The runtime's components are found for every kind. Any others that the file holds go here.
    components: Sequence[ComponentRecord] = ()
    # The file needs these packages to run.
    requires: Sequence[RequirementRecord] = ()
    # This line installs the file from the output folder, or adds it to a project.
    install: str | None = None
    # The report sets the file beside this package.
    stock: StockRecord | None = None


class Kind(ABC, Generic[Options]):
    """Says how one kind of artifact is compiled, packed, audited and run.

    The methods from `recognises` on see only the finished file, never the build. That is why
    `verify` can use them on a file that someone else built.
    """

    # A file that ends in this suffix is surely of this kind.
    suffix: ClassVar[str | None] = None

    def image_parts(self, options: Options, runtime: RuntimePlan, engine_arch: str) -> list[Part]:
        """List what the image needs beside its core, to compile this kind and to prove it."""
        linux = (platform for platform in options.archs if not platform.is_android)
        return [part for platform in linux for part in parts_to_prove(platform, engine_arch)]

    def binaries(self, build: PreparedBuild, options: Options) -> Sequence[Binary]:
        """List the runtimes that the plan's workspace must compile for this kind."""
        return ()

    def own_jobs(self, build: PreparedBuild, options: Options) -> Sequence[BazelJob]:
        """List any other work that this kind has for Bazel."""
        return ()

    @abstractmethod
    def pack(self, build: PreparedBuild, options: Options, built: Path) -> Sequence[PackedArtifact]:
        """Make the files that ship out of what Bazel left in the folder `built`."""

    def own_sources(self, runtime: RuntimePlan) -> Sequence[SourceRecord]:
        """List the third-party code that only this kind is built from, for the manifest."""
        return ()

    def models_to_prove(self, build: PreparedBuild) -> Sequence[Model]:
        """List the models that must run on this kind before it is published."""
        return build.runtime.models

    @abstractmethod
    def recognises(self, members: Members) -> bool:
        """Tell whether an archive with these files in it is of this kind."""

    @abstractmethod
    def audit(self, filename: str, members: Members) -> Sequence[Check]:
        """Check a file without running it."""

    def runners(self, path: Path, members: Members, site: ProofSite) -> Sequence[Runner]:
        """List the programs that run models on this file in a Linux container."""
        return ()

    def board_runner(
        self, path: Path, members: Members, site: ProofSite, board: BoardFacts
    ) -> Runner | str:
        """Give the program that runs models on this file on a board, or why there is none."""
        return "this kind of artifact is not for Linux boards"

    def android_libraries(self, path: Path, members: Members) -> Sequence[AndroidLibrary]:
        """List the libraries in this file that can run models on an Android device."""
        return ()

    def why_it_cannot_run(self, members: Members) -> str | None:
        """Give the reason if a sound file of this kind cannot run models by itself."""
        return None
