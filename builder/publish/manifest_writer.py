"""Writes up a finished build as a manifest."""

import hashlib
import math
from collections.abc import Iterator, Sequence

from builder import __version__
from builder.artifacts.components.catalogue import GCC_LICENCE, LLVM_LICENCE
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
from builder.models.model import Model
from builder.planning.delegated_share import count_delegated_nodes
from builder.planning.plan import Plan
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.trimming.delegation import plan_delegation
from builder.prepare.prepared_build import PreparedBuild
from builder.recipe.patches import patch_files
from builder.toolchain.pins import pins

_MAX_SAMPLES = 120


def manifest_for(
    plan: Plan, compiled: CompiledBuild, artifacts: Sequence[ArtifactRecord]
) -> Manifest:
    build = compiled.prepared
    runtime = build.runtime
    return Manifest(
        name=build.product.name,
        version=build.product.version,
        builder=__version__,
        workspace=runtime.workspace.name,
        image=compiled.image,
        models=[_model_record(model, runtime) for model in runtime.models],
        conversions=[made.record for made in build.conversions],
        ops=runtime.selection.op_names,
        xnnpack=runtime.selection.xnnpack,
        given_up=list(runtime.selection.given_up),
        tensorflow=_tree_record(build),
        sources=[*_pinned_sources(plan), *_linked_libraries(plan)],
        memory=_memory_record(compiled.attempts),
        artifacts=list(artifacts),
    )


def _model_record(model: Model, runtime: RuntimePlan) -> ModelRecord:
    delegated_nodes = None
    if runtime.selection.has_our_delegate and not runtime.workspace.is_upstream:
        delegated_nodes = count_delegated_nodes(model.summary, plan_delegation(runtime.selection))
    return ModelRecord(
        name=model.name,
        sha256=model.sha256,
        bytes=model.summary.size,
        ops=sorted({op.name for op in model.summary.ops}),
        nodes=sum(op.nodes for op in model.summary.ops),
        delegated_nodes=delegated_nodes,
    )


def _tree_record(build: PreparedBuild) -> TreeRecord:
    patches = patch_files(build.source.patches)
    return TreeRecord(
        version=build.tree.version,
        origin=build.tree.origin,
        ref=build.source.ref,
        commit=build.tree.commit,
        content=build.tree.content,
        patches={path: hashlib.sha256(text).hexdigest() for path, text in patches.items()},
        dependencies="download" if build.runtime.workspace.downloads else "pinned",
    )


def _pinned_sources(plan: Plan) -> Iterator[SourceRecord]:
    """List the pinned archives, less those that the user's own tree takes the place of."""
    for name, package in pins().sources.packages.items():
        is_the_tree = name == "tensorflow"
        is_replaced = plan.source.is_own if is_the_tree else plan.runtime.workspace.downloads
        is_unused = name.startswith("ruy-") and not plan.runtime.workspace.is_upstream
        if not is_replaced and not is_unused:
            yield SourceRecord(
                name=name,
                version=package.version,
                sha256=package.sha256,
                licence=package.licence.id if package.licence else None,
            )


def _linked_libraries(plan: Plan) -> Iterator[SourceRecord]:
    """List what is linked in from the toolchain, and not compiled from a pinned archive."""
    platforms = [platform for options in plan.artifacts.values() for platform in options.archs]
    if not all(platform.is_android for platform in platforms):
        yield SourceRecord(name="libstdc++", version=pins().targets.gcc, licence=GCC_LICENCE)
    if any(platform.is_android for platform in platforms):
        yield SourceRecord(name="libc++", version="the NDK's", licence=LLVM_LICENCE)
    for kind in plan.artifacts:
        yield from kind_named(kind).own_sources(plan.runtime)


def _memory_record(attempts: Sequence[Attempt]) -> MemoryRecord:
    # A build can have several jobs for Bazel. Only a failure makes a further attempt.
    failures = sum(attempt.cause is not None for attempt in attempts)
    return MemoryRecord(
        limit_bytes=attempts[-1].budget.limit,
        peak_bytes=max(attempt.evidence.peak for attempt in attempts),
        jobs=attempts[-1].budget.jobs,
        attempts=1 + failures,
        oom_kills=sum(attempt.evidence.oom_kills for attempt in attempts),
        history=[_attempt_record(attempt) for attempt in attempts],
    )


def _attempt_record(attempt: Attempt) -> AttemptRecord:
    return AttemptRecord(
        limit_bytes=attempt.budget.limit,
        heap_bytes=attempt.budget.profile.heap,
        jobs=attempt.budget.jobs,
        oom_kills=attempt.evidence.oom_kills,
        failure=attempt.cause.value if attempt.cause else None,
        cpu_seconds=attempt.evidence.cpu_seconds,
        actions=dict(attempt.evidence.actions),
        peaks=attempt.evidence.peaks,
        samples=list(_thinned_samples(attempt)),
    )


def _thinned_samples(attempt: Attempt) -> Iterator[tuple[float, int, int]]:
    """Merge neighbouring samples, so that a long build has a small manifest and loses no peak."""
    samples = attempt.evidence.samples
    width = math.ceil(len(samples) / _MAX_SAMPLES) or 1
    for start in range(0, len(samples), width):
        window = samples[start : start + width]
        peak = max(sample.used for sample in window)
        yield window[-1].seconds, peak, window[-1].oom_kills or 0
