"""Packs the binaries into artifacts, and audits the files that will ship."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from builder.artifacts.kind import Package
from builder.artifacts.kinds import kind_named
from builder.artifacts.proving import ArtifactFile
from builder.artifacts.size_breakdown import explain_size
from builder.compile.compiled_build import CompiledBuild, runtime_job
from builder.compile.job import BazelJob, Binary
from builder.formats.checks import Check, verdict
from builder.formats.manifest import ArtifactRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.verify.audit.archive import Members, read_archive
from builder.verify.audit.elf import MAGIC, build_id


@dataclass(frozen=True)
class StagedArtifact:
    """A file that is ready to publish, once its models have been run."""

    record: ArtifactRecord
    file: ArtifactFile
    is_runnable: bool


def bazel_jobs(build: PreparedBuild, scratch: Path) -> list[BazelJob]:
    """One job compiles the runtimes of all the kinds, since they share most of their code."""
    binaries: list[Binary] = []
    own_jobs: list[BazelJob] = []
    for name, options in build.artifacts.items():
        binaries += kind_named(name).binaries(build, options)
        own_jobs += kind_named(name).own_jobs(build, options)
    if not binaries:
        return own_jobs
    return [runtime_job(build, binaries, scratch), *own_jobs]


def stage_artifacts(compiled: CompiledBuild, staged: Path) -> list[StagedArtifact]:
    """Write every artifact into the folder `staged`, and audit it."""
    build = compiled.prepared
    return [
        _stage_and_audit(package, kind, build, staged)
        for kind, options in build.artifacts.items()
        for package in kind_named(kind).pack(build, options, compiled.folder)
    ]


def _stage_and_audit(
    package: Package, kind: str, build: PreparedBuild, staged: Path
) -> StagedArtifact:
    options = build.artifacts[kind]
    if options.has_interpreter:
        package = replace(
            package,
            extras={**package.extras, **build.converted_files()},
            checks=[*package.checks, *build.accuracy_checks],
        )
    record = _stage(package, staged, kind)

    # Everything from here on looks at the file that ships, as `verify` would.
    members = read_archive(package.content, package.name)
    libraries = _libraries_by_symbols(package, members)
    record.checks = [
        *package.checks,
        *kind_named(kind).audit(package.name, members),
        *_check_symbols(libraries, members),
        *_check_size(package, options.max_size),
    ]
    record.sizes = [
        explain_size(_library_name(path), members[member], package.symbols[path], build.runtime)
        for member, path in libraries.items()
        if path
    ]
    file = ArtifactFile(kind_named(kind), staged / package.name, members)
    return StagedArtifact(record, file, package.is_runnable)


def _stage(package: Package, staged: Path, kind: str) -> ArtifactRecord:
    digests = {}
    for name, content in {
        package.name: package.content,
        **package.symbols,
        **package.extras,
    }.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(content)
        digests[name] = hashlib.sha256(content).hexdigest()
    return ArtifactRecord(
        kind=kind,
        path=package.name,
        archs=[platform.name for platform in package.platforms],
        bytes=len(package.content),
        sha256=digests.pop(package.name),
        checks=[],
        classes=list(package.classes),
        companions=digests,
    )


def _libraries_by_symbols(package: Package, members: Members) -> dict[str, str | None]:
    """For each shared library inside, the file of symbols that has its build ID."""
    paths = {build_id(content): path for path, content in package.symbols.items()} | {None: None}
    return {name: paths.get(build_id(data)) for name, data in members.items() if data[:4] == MAGIC}


def _library_name(symbols_path: str) -> str:
    return symbols_path.removeprefix("symbols/").removesuffix(".debug")


def _check_symbols(libraries: dict[str, str | None], members: Members) -> Iterator[Check]:
    if libraries:
        yield verdict(
            "debug symbols",
            (f"none have the build ID of {name}" for name, path in libraries.items() if not path),
            f"build ID {', '.join(str(build_id(members[name])) for name in libraries)}",
        )


def _check_size(package: Package, max_size: int | None) -> Iterator[Check]:
    if max_size is not None:
        size = len(package.content)
        over = [f"{size:,} bytes is {size - max_size:,} over max_size"] if size > max_size else []
        yield verdict(
            "size budget",
            over,
            f"{size:,} of {max_size:,} bytes",
            remedy="Raise max_size, or keep fewer ops, or try `runtime: {xnnpack: false}`.",
        )
