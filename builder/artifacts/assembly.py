"""Asks each kind what to compile, packs the results, and audits the files that will ship."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from builder.artifacts.components.inventory import Inventory
from builder.artifacts.kind import PackedArtifact
from builder.artifacts.kinds import kind_named
from builder.artifacts.proving import ArtifactFile
from builder.artifacts.runtime_files import library_named_by, platform_named_by
from builder.artifacts.size_breakdown import explain_size
from builder.compile.compiled_build import CompiledBuild, runtime_job
from builder.compile.job import BazelJob, Binary
from builder.formats.checks import Check, verdict
from builder.formats.manifest import ArtifactRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.verify.audit.archive import Members, read_own_archive
from builder.verify.audit.elf import read_build_id
from builder.verify.audit.elf_file import ELF_MAGIC


@dataclass(frozen=True)
class StagedArtifact:
    """This file is ready to publish, once its models have been run."""

    record: ArtifactRecord
    file: ArtifactFile
    is_runnable: bool


@dataclass(frozen=True)
class _ShippedLibrary:
    member: str
    build_id: str | None
    symbols_path: str | None  # This is None if no file of symbols has its build ID.


def bazel_jobs(build: PreparedBuild, scratch: Path) -> list[BazelJob]:
    """One job compiles the runtimes of all the kinds, since they share most of their code."""
    binaries: list[Binary] = []
    own_jobs: list[BazelJob] = []
    for kind_name, options in build.artifacts.items():
        kind = kind_named(kind_name)
        binaries += kind.binaries(build, options)
        own_jobs += kind.own_jobs(build, options)
    if not binaries:
        return own_jobs
    return [runtime_job(build, binaries, scratch), *own_jobs]


def stage_artifacts(compiled: CompiledBuild, staged: Path) -> list[StagedArtifact]:
    """Write every artifact into the folder `staged`, and audit it."""
    build = compiled.prepared
    artifacts = []
    for kind_name, options in build.artifacts.items():
        for packed in kind_named(kind_name).pack(build, options, compiled.folder):
            if options.has_interpreter:
                packed = _with_converted_models(packed, build)
            _write_files(packed, staged)
            artifacts.append(_audit(packed, kind_name, build, staged))
    return artifacts


def _with_converted_models(packed: PackedArtifact, build: PreparedBuild) -> PackedArtifact:
    """An interpreter is of no use without the .tflite files that this build made for it."""
    return replace(
        packed,
        extras={**packed.extras, **build.converted_files()},
        checks=[*packed.checks, *build.accuracy_checks],
    )


def _companions(packed: PackedArtifact) -> dict[str, bytes]:
    return {**packed.symbols, **packed.extras}


def _write_files(packed: PackedArtifact, staged: Path) -> None:
    files = {packed.name: packed.content, **_companions(packed)}
    for name, content in files.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(content)


def _audit(
    packed: PackedArtifact, kind_name: str, build: PreparedBuild, staged: Path
) -> StagedArtifact:
    kind = kind_named(kind_name)
    # The archive is read back, so that the checks see the file that ships, as `verify` would.
    members = read_own_archive(packed.content, packed.name)
    libraries = _shipped_libraries(members, packed.symbols)

    record = _new_record(packed, kind_name)
    record.checks = [*packed.checks, *kind.audit(packed.name, members)]
    if libraries:
        record.checks.append(_check_symbols(libraries))
    max_size = build.artifacts[kind_name].max_size
    if max_size is not None:
        record.checks.append(_check_size(len(packed.content), max_size))
    record.sizes = [
        explain_size(
            library_named_by(library.symbols_path),
            members[library.member],
            packed.symbols[library.symbols_path],
            build.runtime,
        )
        for library in libraries
        if library.symbols_path
    ]
    inventory = _take_inventory(packed, kind_name, build, libraries)
    record.components = inventory.components
    record.composition = "complete" if inventory.is_complete else "incomplete"
    sysroots = {each.name: each.sysroot for each in packed.platforms if each.sysroot}
    file = ArtifactFile(kind, staged / packed.name, members, sysroots)
    return StagedArtifact(record, file, packed.is_runnable)


def _new_record(packed: PackedArtifact, kind_name: str) -> ArtifactRecord:
    return ArtifactRecord(
        kind=kind_name,
        path=packed.name,
        archs=[platform.name for platform in packed.platforms],
        bytes=len(packed.content),
        sha256=hashlib.sha256(packed.content).hexdigest(),
        checks=[],
        classes=list(packed.classes),
        purl=packed.purl,
        requires=list(packed.requires),
        install=packed.install,
        stock=packed.stock,
        companions={
            name: hashlib.sha256(content).hexdigest()
            for name, content in _companions(packed).items()
        },
    )


def _take_inventory(
    packed: PackedArtifact, kind_name: str, build: PreparedBuild, libraries: list[_ShippedLibrary]
) -> Inventory:
    inventory = Inventory(build, packed.components)
    if build.artifacts[kind_name].has_interpreter:
        inventory.add_interface()
    for library in libraries:
        if path := library.symbols_path:
            inventory.add_library(packed.symbols[path], platform_named_by(path, packed.platforms))
        else:
            inventory.is_complete = False
    return inventory


def _shipped_libraries(members: Members, symbols: Mapping[str, bytes]) -> list[_ShippedLibrary]:
    """Match each shared library with its symbols by build ID, as a debugger would."""
    paths_by_build_id = {read_build_id(content): path for path, content in symbols.items()}
    libraries = []
    for name, content in members.items():
        if content.startswith(ELF_MAGIC):
            build_id = read_build_id(content)
            symbols_path = paths_by_build_id.get(build_id) if build_id else None
            libraries.append(_ShippedLibrary(name, build_id, symbols_path))
    return libraries


def _check_symbols(libraries: list[_ShippedLibrary]) -> Check:
    problems = [
        f"none have the build ID of {library.member}"
        for library in libraries
        if not library.symbols_path
    ]
    build_ids = ", ".join(str(library.build_id) for library in libraries)
    return verdict("debug symbols", problems, f"build ID {build_ids}")


def _check_size(size: int, max_size: int) -> Check:
    problems = []
    if size > max_size:
        problems.append(f"{size:,} bytes is {size - max_size:,} over max_size")
    return verdict(
        "size budget",
        problems,
        f"{size:,} of {max_size:,} bytes",
        remedy="Raise max_size, or keep fewer ops, or try `runtime: {xnnpack: false}`.",
    )
