"""The main job. A build passes through these stages, each of which is a type of its own:

Plan -> ResolvedBuild -> PreparedBuild -> CompiledBuild -> StagedArtifact -> Manifest
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.artifacts.assembly import StagedArtifact, bazel_jobs, stage_artifacts
from builder.artifacts.proving import run_models
from builder.compile.compiled_build import CompiledBuild, CompileSettings, compile_build
from builder.compile.memory_history import MemoryHistory
from builder.containers.capacity.admission import require_disk, require_memory
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.client import Engine
from builder.containers.images.toolchain import toolchain_tag
from builder.formats.manifest import Manifest
from builder.models.model import Model
from builder.planning.memory.budget import (
    ResourceRequest,
    memory_needed,
    require_limit,
    resource_request,
)
from builder.planning.plan import Plan
from builder.prepare.conversion.worker import TensorFlowWorker, memory_for
from builder.prepare.prepared_build import prepare_build
from builder.prepare.resolved_build import ResolvedBuild, resolve_build
from builder.publish.manifest_writer import manifest_for
from builder.publish.output_folder import OutputFolder
from builder.publish.report import render_report
from builder.publish.reuse import kinds_to_build, reusable_artifacts
from builder.recipe.patches import patch_files
from builder.support.errors import CheckError
from builder.support.progress import Progress
from builder.verify.proof.cases import require_cases
from builder.verify.proof.prover import Prover
from builder.workflows.build_options import BuildOptions

_FAILURES_SHOWN = 6


@dataclass(frozen=True)
class BuildResult:
    folder: Path
    manifest: Manifest
    rebuilt: bool


@dataclass(frozen=True)
class Builder:
    options: BuildOptions
    engine: Callable[[], Engine]  # It is called only when there is something to compile.
    progress: Progress

    def build_all(self, plans: Sequence[Plan], out: Path) -> Iterator[BuildResult]:
        """Build each plan into OUT/NAME/VERSION. Whatever can be refused is, before the first."""
        builds = [self.resolve(plan) for plan in plans]
        folders = [OutputFolder(out / plan.product.name / plan.product.version) for plan in plans]
        for folder in folders:
            # This refuses a place that cannot be written.
            folder.previous()
        for resolved, folder in zip(builds, folders, strict=True):
            yield self.build(resolved, folder)

    def resolve(self, plan: Plan) -> ResolvedBuild:
        """Fix the plan's sources, and refuse whatever can be refused without an engine."""
        kinds = plan.kinds(self.options.only)
        # Memory is checked first, because resolving may mean a long fetch.
        self.require_memory_limit(plan)
        resolved = resolve_build(
            plan,
            kinds,
            self.progress,
            update_lock=self.options.update_lock,
            own_ndk=self.options.ndk,
            accept_android_licenses=self.options.accept_android_licenses,
        )
        for model in plan.runtime.models:
            require_cases(model)
        return resolved

    def require_memory_limit(self, plan: Plan) -> None:
        """Refuse a limit of the user's that is too small for the compile or for a conversion."""
        limit = self._resources(plan).memory
        history = MemoryHistory(plan)
        with history.explaining_refusals():
            require_limit(memory_needed(history.profile()), limit)
        for tensorflow_model in plan.tensorflow_models:
            require_limit(memory_for(tensorflow_model.size), limit)
        for model in plan.runtime.models:
            if model.summary.flex_nodes:
                require_limit(memory_for(model.summary.size), limit)

    def build(
        self, resolved: ResolvedBuild, folder: OutputFolder, baseline: Manifest | None = None
    ) -> BuildResult:
        """Bring the folder up to date. If it is empty, the report compares with `baseline`."""
        previous = folder.previous()
        kept = reusable_artifacts(resolved, folder, previous, no_cache=self.options.no_cache)
        missing_kinds = kinds_to_build(resolved, kept)
        if previous and not missing_kinds and kept == previous.artifacts:
            self.progress.note(f"{resolved.plan.product} is up to date")
            return BuildResult(folder.path, previous, rebuilt=False)

        with tempfile.TemporaryDirectory(prefix="tflite-builder-") as scratch:
            staged = Path(scratch, "staged")
            for artifact in kept:
                folder.copy_out(artifact, staged)
            if previous and not missing_kinds:
                # The recipe has only dropped an artifact.
                manifest = previous.model_copy(update={"artifacts": kept})
            else:
                manifest = self._make_artifacts(resolved, missing_kinds, Path(scratch), staged)
                manifest.artifacts += kept
            _stage_patches(resolved.plan, staged)
            folder.replace(staged, manifest, previous or baseline or folder.newest_sibling())
        return BuildResult(folder.path, manifest, rebuilt=True)

    def _make_artifacts(
        self, resolved: ResolvedBuild, kinds: Sequence[str], scratch: Path, staged: Path
    ) -> Manifest:
        """Put proved artifacts of these kinds in `staged`, or raise an error."""
        plan, engine = resolved.plan, self.engine()
        self.progress.note(f"Building {plan.product}")
        settings = CompileSettings(
            resources=self._resources(plan),
            history=MemoryHistory(plan),
            use_cache=not self.options.no_cache,
            remote=self.options.remote,
        )
        memory_limit = settings.resources.memory
        with settings.history.explaining_refusals():
            require_room(engine, memory_needed(settings.history.profile()), self.progress)

        worker = TensorFlowWorker(self.engine, self.progress, memory_limit)
        prepared = prepare_build(
            resolved, kinds, worker, scratch / "converted", reuse=settings.use_cache
        )
        jobs = bazel_jobs(prepared, scratch)
        compiled = compile_build(prepared, jobs, scratch / "built", settings, engine, self.progress)
        artifacts = stage_artifacts(compiled, staged)
        _prove(artifacts, compiled, Prover(engine, compiled.image, self.progress, memory_limit))

        records = [artifact.record for artifact in artifacts]
        for record in records:
            record.inputs = resolved.fingerprint(record.kind)
            record.ndk = resolved.ndk_identity(record.kind)
        manifest = manifest_for(plan, compiled, records)
        _require_checks(manifest, report=compiled.log.with_suffix(".html"))
        return manifest

    def _resources(self, plan: Plan) -> ResourceRequest:
        return resource_request(plan.recipe, self.options.memory, self.options.jobs)


def require_room(engine: Engine, memory: int, progress: Progress) -> None:
    """Refuse a build that cannot fit, before minutes are spent on its image."""
    if removed := engine.remove_orphans():
        progress.note(f"Removed {removed} container(s) that a killed build left behind")
    image = toolchain_tag() if engine.images.has(toolchain_tag()) else None
    capacity = measure_capacity(engine, image)
    require_memory(engine, capacity, memory)
    require_disk(capacity, has_image=image is not None)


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


def _stage_patches(plan: Plan, staged: Path) -> None:
    for name, text in patch_files(plan.source.patches).items():
        (staged / name).parent.mkdir(parents=True)
        (staged / name).write_bytes(text)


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
