"""Plans the runtime that a set of .tflite models calls for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from builder.models.model import Model
from builder.planning.delegate.patch_effects import PatchEffects
from builder.planning.selection import Selection, select
from builder.planning.workspace import Workspace, choose_workspace
from builder.recipe.schema import Recipe


@dataclass(frozen=True)
class RuntimePlan:
    models: tuple[Model, ...]
    selection: Selection
    workspace: Workspace


def plan_runtime(recipe: Recipe, models: Sequence[Model]) -> RuntimePlan:
    summaries = [model.summary for model in models]
    selection = select(summaries, recipe.runtime, recipe.source)
    workspace = choose_workspace(recipe.source, selection)
    if workspace.is_upstream:
        selection = select(summaries, recipe.runtime, recipe.source, with_ours=False)
        # TensorFlow's own rules select by op alone, so every op keeps all its types.
        selection = replace(selection, kernel_types={}, products={}, half_precision=True)
        # They also build the tree's own delegate, so a patch has its effect as it is.
        selection = replace(selection, patches=PatchEffects())
    return RuntimePlan(tuple(models), selection, workspace)
