"""Writes up a finished build as a manifest."""

import hashlib
import math
from collections.abc import Iterator, Sequence

from builder import __version__
from builder.artifacts.kinds import kind_named
from builder.compile.compiled_build import CompiledBuild
from builder.compile.compiler import Attempt
from builder.formats.manifest import (
    ArtifactRecord,
    AttemptRecord,
    Manifest,
    MemoryRecord,
    ModelRecord,
    SourceRecord,
    TreeRecord,
)
from builder.planning.plan import Plan
from builder.prepare.sources.patches import patch_files
from builder.toolchain.pins import pins

_MAX_SAMPLES = 120


def manifest_for(
    plan: Plan, compiled: CompiledBuild, artifacts: Sequence[ArtifactRecord]
) -> Manifest:
    build, attempts = compiled.prepared, compiled.attempts
    runtime = build.runtime
    return Manifest(
        name=build.product.name,
        version=build.product.version,
        builder=__version__,
        workspace=runtime.workspace.name,
        image=compiled.image,
        models=[
            ModelRecord(
                name=model.name,
                sha256=model.sha256,
                bytes=model.summary.size,
                ops=sorted({op.name for op in model.summary.ops}),
            )
            for model in runtime.models
        ],
        conversions=[made.record for made in build.conversions],
        ops=runtime.selection.op_names,
        xnnpack=runtime.selection.xnnpack,
        given_up=list(runtime.selection.given_up),
        tensorflow=TreeRecord(
            version=build.tree.version,
            origin=build.tree.origin,
            ref=plan.source.ref,
            commit=build.tree.commit,
            content=build.tree.content,
            patches={
                n: hashlib.sha256(t).hexdigest()
                for n, t in patch_files(plan.source.patches).items()
            },
            dependencies="download" if runtime.workspace.downloads else "pinned",
        ),
        sources=list(_sources(plan)),
        memory=MemoryRecord(
            limit_bytes=attempts[-1].budget.limit,
            peak_bytes=max(attempt.evidence.peak for attempt in attempts),
            jobs=attempts[-1].budget.jobs,
            attempts=1 + sum(attempt.cause is not None for attempt in attempts),
            oom_kills=sum(attempt.evidence.oom_kills for attempt in attempts),
            history=[_attempt_record(attempt) for attempt in attempts],
        ),
        artifacts=list(artifacts),
    )


def _sources(plan: Plan) -> Iterator[SourceRecord]:
    for name, package in pins().sources.packages.items():
        if not plan.source.is_own if name == "tensorflow" else not plan.runtime.workspace.downloads:
            licence = package.licence.id if package.licence else None
            yield SourceRecord(
                name=name, version=package.version, sha256=package.sha256, licence=licence
            )
    platforms = [platform for options in plan.artifacts.values() for platform in options.archs]
    if not all(platform.is_android for platform in platforms):
        licence = "GPL-3.0-or-later WITH GCC-exception-3.1"
        yield SourceRecord(name="libstdc++", version=pins().targets.gcc, licence=licence)
    if any(platform.is_android for platform in platforms):
        licence = "Apache-2.0 WITH LLVM-exception"
        yield SourceRecord(name="libc++", version="the NDK's", licence=licence)
    for kind in plan.artifacts:
        yield from kind_named(kind).own_sources()


def _attempt_record(attempt: Attempt) -> AttemptRecord:
    samples = attempt.evidence.samples
    width = math.ceil(len(samples) / _MAX_SAMPLES) or 1
    windows = [samples[start : start + width] for start in range(0, len(samples), width)]
    return AttemptRecord(
        limit_bytes=attempt.budget.limit,
        heap_bytes=attempt.budget.profile.heap,
        jobs=attempt.budget.jobs,
        oom_kills=attempt.evidence.oom_kills,
        failure=attempt.cause.value if attempt.cause else None,
        cpu_seconds=attempt.evidence.cpu_seconds,
        actions=dict(attempt.evidence.actions),
        peaks=attempt.evidence.peaks,
        samples=[(w[-1].seconds, max(s.used for s in w), w[-1].oom_kills or 0) for w in windows],
    )
