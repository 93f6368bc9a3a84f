"""A plan is the first stage of a build. It says what a recipe and its models call for.

Nothing in a plan depends on the machine that will build it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.planning.artifact_options import ArtifactOptions
from builder.planning.fitting import fitted_artifacts, platform_conflicts
from builder.planning.gathering import gather_models
from builder.planning.product import Product
from builder.planning.runtime_plan import RuntimePlan, plan_runtime
from builder.planning.tensorflow_model import TensorFlowModel
from builder.planning.unsupported import beyond_the_tree
from builder.planning.workspace import workspace_conflicts
from builder.recipe.schema import Recipe, Source
from builder.support.errors import InputError, raise_together, suggest


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    recipe_path: Path
    product: Product
    artifacts: Mapping[str, ArtifactOptions]  # The keys are kinds.
    runtime: RuntimePlan  # It serves the .tflite files that the recipe names.
    tensorflow_models: tuple[TensorFlowModel, ...]

    @property
    def source(self) -> Source:
        return self.recipe.source

    def needs_ndk(self, kinds: Iterable[str]) -> bool:
        return any(self.artifacts[kind].needs_ndk for kind in kinds)

    def kinds(self, only: Sequence[str] = ()) -> list[str]:
        """List the kinds of artifact that `--only` leaves."""
        for kind in only:
            if kind not in self.artifacts:
                raise InputError(
                    f"--only {kind}: the recipe for {self.product.name} has no such artifact.",
                    suggest(kind, self.artifacts),
                )
        return [kind for kind in self.artifacts if kind in only or not only]


def make_plan(recipe: Recipe, recipe_path: Path) -> Plan:
    """Read the recipe's models, and refuse whatever could not be built for them."""
    models, tensorflow_models = gather_models(recipe, recipe_path.parent)
    plan = Plan(
        recipe=recipe,
        recipe_path=recipe_path,
        product=Product(recipe.name, recipe.version),
        artifacts=fitted_artifacts(recipe),
        runtime=plan_runtime(recipe, models),
        tensorflow_models=tensorflow_models,
    )
    raise_together(obstacles(plan, plan.runtime))
    return plan


def obstacles(plan: Plan, runtime: RuntimePlan) -> Iterator[InputError]:
    """Give each reason why the plan's artifacts cannot be built around this runtime."""
    selection = runtime.selection
    for_android = plan.needs_ndk(plan.artifacts)
    yield from workspace_conflicts(plan.source, selection, for_android=for_android)
    yield from platform_conflicts(plan.artifacts, runtime)
    if runtime.workspace.is_upstream:
        reason = runtime.workspace.reason
        for model in runtime.models:
            yield from beyond_the_tree(model.summary, plan.recipe.runtime, plan.source, reason)

    gpu_can_ship = any(options.can_hold_gpu_delegate for options in plan.artifacts.values())
    if selection.gpu and not gpu_can_ship:
        yield InputError(
            "runtime.gpu: the GPU delegate ships as an AAR.", "Add `aar` to artifacts."
        )
    for kind, options in plan.artifacts.items():
        for problem in options.problems(runtime, plan.tensorflow_models):
            yield InputError(f"artifacts.{kind}: {problem.message}", problem.remedy)
