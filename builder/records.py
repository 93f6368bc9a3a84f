"""Writes up a finished build as a manifest."""

import hashlib
import math
from collections.abc import Iterator, Sequence

from builder import __version__
from builder.compiler import Attempt
from builder.manifest import (
    ArtifactRecord,
    AttemptRecord,
    Manifest,
    MemoryRecord,
    ModelRecord,
    SourceRecord,
    TreeRecord,
)
from builder.pins import pins
from builder.plan import Plan
from builder.sources.patches import patch_files

_MAX_SAMPLES = 120


def manifest_for(
    plan: Plan, image: str, attempts: Sequence[Attempt], artifacts: Sequence[ArtifactRecord]
) -> Manifest:
    return Manifest(
        name=plan.name,
        version=plan.version,
        builder=__version__,
        workspace=plan.workspace,
        image=image,
        models=[
            ModelRecord(
                name=model.name,
                sha256=model.sha256,
                bytes=model.summary.size,
                ops=sorted({op.name for op in model.summary.ops}),
            )
            for model in plan.models
        ],
        ops=plan.selection.op_names,
        xnnpack=plan.selection.xnnpack,
        given_up=list(plan.selection.given_up),
        tensorflow=TreeRecord(
            version=plan.tree.version,
            origin=plan.tree.origin,
            ref=plan.source.ref,
            commit=plan.tree.commit,
            content=plan.tree.content,
            patches={
                n: hashlib.sha256(t).hexdigest()
                for n, t in patch_files(plan.source.patches).items()
            },
            dependencies="download" if plan.downloads else "pinned",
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
    for name, package in pins()["sources"]["packages"].items():
        if not plan.source.is_own if name == "tensorflow" else not plan.downloads:
            licence = package.get("licence", {}).get("id")
            yield SourceRecord(
                name=name, version=package["version"], sha256=package["sha256"], licence=licence
            )
    platforms = [platform for options in plan.artifacts.values() for platform in options.archs]
    if not all(platform.is_android for platform in platforms):
        licence = "GPL-3.0-or-later WITH GCC-exception-3.1"
        yield SourceRecord(name="libstdc++", version=pins()["targets"]["gcc"], licence=licence)
    if any(platform.is_android for platform in platforms):
        licence = "Apache-2.0 WITH LLVM-exception"
        yield SourceRecord(name="libc++", version="the NDK's", licence=licence)
    if "wheel" in plan.artifacts:
        version = pins()["pypi"]["headers"]["pybind11"]
        yield SourceRecord(name="pybind11", version=version, licence="BSD-3-Clause")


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
