"""Packs the binaries into artifacts, then audits each artifact and runs the models on it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from builder.artifacts.kind import Package
from builder.artifacts.kinds import KINDS
from builder.artifacts.running import Subject, run_models
from builder.audit.archive import Members, read_archive
from builder.audit.elf import MAGIC, build_id
from builder.checks import Check, verdict
from builder.conversion.preparation import Prepared
from builder.manifest import ArtifactRecord
from builder.proof.prover import Prover
from builder.sizes import explain_size


def pack_and_prove(
    prepared: Prepared,
    kinds: Sequence[str],
    built: Path,
    staged: Path,
    prover: Prover,
    android_image: Callable[[], str] | None,
) -> list[ArtifactRecord]:
    plan, records = prepared.plan, []
    to_run = defaultdict(list)  # by where their models come from
    for name in kinds:
        kind, options = KINDS[name], plan.artifacts[name]
        for package in kind.pack(plan, options, built):
            if name != "aot":
                extras = {**package.extras, **prepared.files}
                package = replace(package, extras=extras, checks=prepared.checks)
            # Everything from here on looks at the file that ships, as `verify` would.
            members = read_archive(package.content, package.name)
            libraries = _libraries_by_symbols(package, members)
            records.append(record := _stage(package, staged, name))
            record.checks = [
                *package.checks,
                *kind.audit(package.name, members),
                *_check_symbols(libraries, members),
                *_check_size(package, options.max_size),
            ]
            record.sizes = [
                explain_size(_library_name(path), members[member], package.symbols[path], plan)
                for member, path in libraries.items()
                if path
            ]
            if name != "aot" or not package.platforms[0].is_android:
                subject = Subject(kind, staged / package.name, members, record.checks)
                to_run[kind.models].append(subject)

    for models, subjects in to_run.items():
        run_models(subjects, models(plan), prover, android_image)
    return records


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
        yield verdict("size budget", over, f"{size:,} of {max_size:,} bytes")
