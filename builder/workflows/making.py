"""The part of a build that needs the engine: it compiles, packs and proves what is out of date."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from builder.artifacts.assembly import StagedArtifact, bazel_jobs, stage_artifacts
from builder.artifacts.proving import run_models
from builder.compile.compiled_build import CompiledBuild, CompileSettings, compile_build
from builder.compile.memory_history import MemoryHistory
from builder.containers.capacity.admission import require_disk, require_memory
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.client import Engine
from builder.containers.images.outdated import outdated_images
from builder.containers.images.toolchain import existing_toolchain
from builder.formats.manifest import Manifest
from builder.models.model import Model
from builder.planning.memory.budget import (
    memory_needed,
    resource_request,
)
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.prepare.prepared_build import prepare_build
from builder.prepare.resolved_build import ResolvedBuild
from builder.publish.manifest_writer import manifest_for
from builder.publish.report import render_report
from builder.support.errors import CheckError
from builder.support.progress import Progress
from builder.verify.proof.prover import Prover
from builder.workflows.build_options import BuildOptions
from builder.workflows.image_for_build import image_for_build

_FAILURES_SHOWN = 6


def make_artifacts(
    resolved: ResolvedBuild,
    kinds: Sequence[str],
    options: BuildOptions,
    scratch: Path,
    staged: Path,
    engine: Engine,
    progress: Progress,
) -> Manifest:
    """Put proved artifacts of these kinds in `staged`, or raise an error."""
    plan = resolved.plan
    progress.note(f"Building {plan.product}")
    settings = CompileSettings(
        resources=resource_request(plan.recipe, options.memory, options.jobs),
        history=MemoryHistory(plan),
        use_cache=not options.no_cache,
        remote=options.remote,
    )
    memory_limit = settings.resources.memory
    with settings.history.explaining_refusals():
        require_room(engine, memory_needed(settings.history.profile()), progress)

    worker = TensorFlowWorker(lambda: engine, progress, memory_limit)
    prepared = prepare_build(
        resolved, kinds, worker, scratch / "converted", reuse=settings.use_cache
    )
    jobs = bazel_jobs(prepared, scratch)
    image = image_for_build(resolved, kinds, prepared.runtime, engine, progress)
    compiled = compile_build(prepared, jobs, scratch / "built", settings, engine, image, progress)
    with progress.step("Packing and auditing"):
        artifacts = stage_artifacts(compiled, staged)
    _prove(artifacts, compiled, Prover(engine, image, progress, memory_limit))

    records = [artifact.record for artifact in artifacts]
    for record in records:
        record.inputs = resolved.fingerprint(record.kind)
        record.ndk = resolved.ndk_identity(record.kind)
    manifest = manifest_for(plan, compiled, records)
    _require_checks(manifest, report=compiled.log.with_suffix(".html"))
    return manifest


def require_room(engine: Engine, memory: int, progress: Progress) -> None:
    """Refuse a build that cannot fit, before minutes are spent on its image."""
    if removed := engine.remove_orphans():
        progress.note(f"Removed {removed} container(s) that a killed build left behind")
    image = existing_toolchain(engine)
    capacity = measure_capacity(engine, image)
    require_memory(engine, capacity, memory)
    if image is None and (outdated := outdated_images(engine)):
        count = len(outdated)
        progress.note(f"`tflite-builder image prune` removes {count} image(s) of other releases")
    require_disk(engine, capacity, has_image=image is not None)


def _prove(artifacts: Sequence[StagedArtifact], compiled: CompiledBuild, prover: Prover) -> None:
    """Run the models on each artifact, and add the results to its record."""
    build = compiled.prepared
    android_image = (lambda: compiled.image) if build.ndk else None
    # Artifacts that run the same models share a container, and one run of the reference.
    by_models: dict[tuple[Model, ...], list[StagedArtifact]] = defaultdict(list)
    for artifact in artifacts:
        if artifact.is_runnable:
            by_models[tuple(artifact.file.kind.models_to_prove(build))].append(artifact)
    for models, group in by_models.items():
        checks = run_models([artifact.file for artifact in group], models, prover, android_image)
        for artifact in group:
            artifact.record.checks += checks[artifact.file]


def _require_checks(manifest: Manifest, report: Path) -> None:
    """Raise an error if any check blocks publishing, and leave a report of them all."""
    # One fault shows on every Python and NumPy, so only its first showing is listed.
    lines_by_reason: dict[str | None, str] = {}
    remedies: set[str] = set()
    for artifact in manifest.artifacts:
        for check in artifact.checks:
            if check.blocks:
                line = f"{artifact.path}: {check.name}: {check.reason}"
                lines_by_reason.setdefault(check.reason, line)
                if check.remedy:
                    remedies.add(check.remedy)
    if not lines_by_reason:
        return

    report.write_text(render_report(manifest, None), encoding="utf-8")
    lines = list(lines_by_reason.values())[:_FAILURES_SHOWN]
    raise CheckError(
        "\n  ".join(["A check did not pass, so nothing was published:", *lines]),
        "\n".join([*sorted(remedies), f"Every check: {report}"]),
    )
