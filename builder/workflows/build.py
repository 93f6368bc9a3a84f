"""The main job. A build passes through these stages, each of which is a type of its own:

Plan -> ResolvedBuild -> PreparedBuild -> CompiledBuild -> StagedArtifact -> Manifest
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from builder.compile.memory_history import MemoryHistory
from builder.formats.manifest import Manifest
from builder.planning.memory.budget import (
    ResourceRequest,
    memory_needed,
    require_limit,
    resource_request,
)
from builder.planning.memory.tensorflow import memory_for
from builder.planning.plan import Plan
from builder.prepare.resolved_build import ResolvedBuild, resolve_build
from builder.publish.output_folder import OutputFolder
from builder.publish.reuse import kinds_to_build, reusable_artifacts
from builder.recipe.patches import patch_files
from builder.support.progress import Progress
from builder.verify.proof.cases import require_cases
from builder.workflows.build_options import BuildOptions

if TYPE_CHECKING:
    from builder.containers.engine.client import Engine


@dataclass(frozen=True)
class BuildResult:
    folder: Path
    manifest: Manifest
    rebuilt: bool


@dataclass(frozen=True)
class Builder:
    options: BuildOptions
    engine: Callable[[], "Engine"]  # It is called only when there is something to compile.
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
                # This import takes longer than all of a build that is up to date.
                from builder.workflows.making import make_artifacts

                manifest = make_artifacts(
                    resolved,
                    missing_kinds,
                    self.options,
                    Path(scratch),
                    staged,
                    self.engine(),
                    self.progress,
                )
                manifest.artifacts += kept
            _stage_patches(resolved.plan, staged)
            folder.replace(staged, manifest, previous or baseline or folder.newest_sibling())
        return BuildResult(folder.path, manifest, rebuilt=True)

    def _resources(self, plan: Plan) -> ResourceRequest:
        return resource_request(plan.recipe, self.options.memory, self.options.jobs)


def _stage_patches(plan: Plan, staged: Path) -> None:
    for name, text in patch_files(plan.source.patches).items():
        (staged / name).parent.mkdir(parents=True)
        (staged / name).write_bytes(text)
