"""From a recipe's file to its plan. It needs no engine, NDK or network."""

from functools import cache
from pathlib import Path

from builder.artifacts.kinds import KIND_NAMES, options_of
from builder.planning.plan import Plan, make_plan
from builder.recipe.load import load_recipe
from builder.recipe.schema import Recipe, recipe_schema


@cache
def full_schema() -> type[Recipe]:
    """The recipe format, with a key under `artifacts` for every kind."""
    return recipe_schema({kind: options_of(kind) for kind in KIND_NAMES})


def read_recipe(path: Path) -> Recipe:
    return load_recipe(path, full_schema())


def plan_recipe(path: Path) -> Plan:
    return make_plan(read_recipe(path), path)
