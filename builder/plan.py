"""What to build. Nothing here depends on the machine that will build it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from builder.aot.compiled import CompiledModel
from builder.conversion.source_model import SourceModel
from builder.digests import data_digest, file_digest, tree_digest
from builder.errors import InputError, raise_together, suggest
from builder.locations import DOCKERFILES, PACKAGE, TOOLCHAIN_CONFIG, files_under
from builder.models.gathering import gather_models
from builder.models.model import Model
from builder.recipe.load import load_recipe
from builder.recipe.schema import Aar, Artifact, Recipe, Source
from builder.selection import Selection, select
from builder.sources.tree import Tree
from builder.workspaces.choice import choose_workspace, conflicts

AAR_SUFFIXES = {"jni": "", "flex": "-select-tf-ops", "gpu": "-gpu"}


@dataclass(frozen=True)
class Plan:
    name: str
    version: str
    models: tuple[Model, ...]
    selection: Selection
    artifacts: Mapping[str, Artifact]  # options, by kind
    workspace: str
    workspace_reason: str
    recipe: Recipe
    source_models: tuple[SourceModel, ...] = ()
    compiled: tuple[CompiledModel, ...] = ()  # once those have been through XLA
    tree: Tree = field(default_factory=Tree)  # exact only once the source has been resolved

    @property
    def source(self) -> Source:
        return self.recipe.source

    def fingerprint(self, kind: str) -> str:
        """Changes whenever the artifacts of this kind, or their checks, could."""
        return data_digest([self._shared_fingerprint, kind, repr(self.artifacts[kind])])

    @cached_property
    def _shared_fingerprint(self) -> str:
        return data_digest(
            {
                "product": [self.name, self.version],
                "models": [
                    [m.name, m.sha256, m.tolerance, m.test_data and file_digest(m.test_data.path)]
                    for m in self.models
                ],
                "source_models": [model.identity() for model in self.source_models],
                "runtime": repr(self.recipe.runtime.model_dump(exclude={"custom_ops"})),
                "selection": asdict(self.selection)
                | {"custom_sources": tree_digest(self.selection.custom_sources)},
                "source": [
                    self.workspace,
                    self.source.dependencies,
                    repr(self.tree),
                    [file_digest(patch) for patch in self.source.patches],
                ],
                "program": _program_digest(),
            }
        )

    @property
    def downloads(self) -> bool:
        """Whether the tree fetches its own dependencies."""
        return self.workspace == "upstream" and self.source.dependencies != "pinned"

    def aar_files(self) -> dict[str, str]:
        """The file for each AAR, by the interface of its library."""
        options = self.artifacts["aar"]
        assert isinstance(options, Aar)
        stem = options.file or f"{self.name}-{self.version}"
        wanted = {"jni": True, "flex": self.selection.flex_ops, "gpu": self.selection.gpu}
        return {name: f"{stem}{AAR_SUFFIXES[name]}.aar" for name in wanted if wanted[name]}

    def needs_ndk(self, kinds: Iterable[str]) -> bool:
        return any(p.is_android for kind in kinds for p in self.artifacts[kind].archs)

    def kinds(self, only: tuple[str, ...]) -> list[str]:
        """The kinds of artifact that `--only` leaves."""
        for kind in only:
            if kind not in self.artifacts:
                raise InputError(
                    f"--only {kind}: the recipe for {self.name} has no such artifact.",
                    suggest(kind, self.artifacts),
                )
        return [kind for kind in self.artifacts if kind in only or not only]


def plan_recipe(path: Path) -> tuple[Recipe, Plan]:
    recipe = load_recipe(path)
    return recipe, plan_loaded(recipe, path.parent)


def plan_loaded(recipe: Recipe, folder: Path) -> Plan:
    models, source_models = gather_models(recipe, folder)
    return Plan(
        name=recipe.name,
        version=recipe.version,
        artifacts=recipe.artifacts.requested(),
        recipe=recipe,
        source_models=source_models,
        **_runtime_for(recipe, models),
    )


def with_models(plan: Plan, converted: Iterable[Model]) -> Plan:
    return replace(plan, **_runtime_for(plan.recipe, (*plan.models, *converted)))


def _runtime_for(recipe: Recipe, models: tuple[Model, ...]) -> dict[str, Any]:
    """The parts of a plan that follow from its .tflite models."""
    summaries = [model.summary for model in models]
    selection = select(summaries, recipe.runtime, own_tree=recipe.source.is_own)
    raise_together(conflicts(recipe, selection))
    workspace, reason = choose_workspace(recipe, selection)
    if workspace == "upstream":  # its rules select by op alone
        selection = replace(selection, op_types={}, half_precision=True)
    return {
        "models": models,
        "selection": selection,
        "workspace": workspace,
        "workspace_reason": reason,
    }


@cache
def _program_digest() -> str:
    """Our own code and pins are inputs too."""
    return data_digest(
        [tree_digest(files_under(f)) for f in (PACKAGE, DOCKERFILES, TOOLCHAIN_CONFIG)]
    )
