"""From a recipe and the command line to an order, refusing whatever needs no engine to refuse."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from builder.android.ndk import find_ndk, missing_ndk
from builder.conversion.worker import memory_for
from builder.flags import Flags
from builder.memory.budget import memory_needed, require_limit
from builder.memory.history import History
from builder.output_folder import OutputFolder
from builder.pipeline import Order
from builder.plan import Plan
from builder.progress import Progress
from builder.proof.cases import candidate_cases
from builder.recipe.schema import Recipe
from builder.sources.resolve import ndk_release, resolve_tree


def make_order(
    path: Path, recipe: Recipe, plan: Plan, folder: Path, flags: Flags, progress: Progress
) -> Order:
    kinds, request = plan.kinds(flags.only), flags.request(recipe)
    require_limit(memory_needed(History(plan).profile()), request.memory)  # before any fetch
    for source_model in plan.source_models:
        require_limit(memory_for(source_model), request.memory)
    tree = resolve_tree(plan.source, path, progress, update_lock=flags.update_lock)
    plan, ndk = replace(plan, tree=tree), None
    if plan.needs_ndk(kinds):
        ndk = find_ndk(
            flags.ndk,
            licence_accepted=flags.accept_android_licenses or recipe.android.accept_licenses,
            release=partial(ndk_release, tree, plan.source) if plan.downloads else None,
        )
        if ndk is None:
            raise missing_ndk()
    for model in plan.models:
        candidate_cases(model)
    return Order(plan, OutputFolder(folder), request, kinds, not flags.no_cache, ndk, flags.remote)
