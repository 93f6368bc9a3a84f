"""From a recipe's file to its plan. It needs no engine, NDK or network."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from builder.artifacts.kinds import KIND_NAMES, options_of
from builder.planning.plan import Plan, make_plan
from builder.recipe.load import load_recipe
from builder.recipe.schema import Recipe, recipe_schema
from builder.support.errors import InputError, raise_together
from builder.support.progress import Progress


@cache
def full_schema() -> type[Recipe]:
    """The recipe format, with a key under `artifacts` for every kind."""
    return recipe_schema({kind: options_of(kind) for kind in KIND_NAMES})


def read_recipe(path: Path) -> Recipe:
    return load_recipe(path, full_schema(), Progress().warn)


def plan_recipe(path: Path) -> Plan:
    return make_plan(read_recipe(path), path)


def plan_recipes(paths: Sequence[Path]) -> list[Plan]:
    """Plan every recipe, or report all that is wrong with any of them."""
    plans: list[Plan] = []
    errors: list[InputError] = []
    for path in dict.fromkeys(paths):
        try:
            plans.append(plan_recipe(path))
        except InputError as error:
            errors.append(error)
    for product, count in Counter(plan.product for plan in plans).items():
        if count > 1:
            clash = f"{count} recipes are for {product}."
            errors.append(InputError(clash, "Give each its own name."))
    raise_together(errors)
    return plans
