from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.cli.script_flags import ScriptFlags, script_options
from builder.cli.tables import print_aot_sizes, print_conversions
from builder.engine.client import connect
from builder.errors import InputError, raise_together
from builder.flags import Flags
from builder.orders import make_order
from builder.pipeline import Outcome, build
from builder.plan import Plan, plan_recipe
from builder.progress import Progress
from builder.recipe.schema import Recipe
from builder.units import format_file_size


@click.command("build")
@click.argument("recipes", metavar="RECIPE...", nargs=-1, type=options.PATH)
@click.option("--out", type=options.PATH, default="dist", help="Write to OUT/NAME/VERSION [dist].")
@options.only_option
@building_options
@json_option
@script_options
def command(
    recipes: tuple[Path, ...], out: Path, flags: Flags, as_json: bool, **script_flags: Any
) -> None:
    """Build, check and publish each recipe's artifacts."""
    progress = Progress()
    orders = [
        make_order(path, recipe, plan, out / plan.name / plan.version, flags, progress)
        for path, recipe, plan in _plan_all(recipes, ScriptFlags(**script_flags))
    ]
    for order in orders:
        order.folder.previous()  # refuses a place that cannot be written

    documents = []
    with ExitStack() as stack:
        engine = cache(lambda: stack.enter_context(connect()))
        for order in orders:
            outcome = build(order, engine, progress)
            manifest = outcome.manifest.model_dump(mode="json", exclude_none=True)
            documents.append(
                {"folder": str(outcome.folder), "rebuilt": outcome.rebuilt, **manifest}
            )
            if not as_json:
                _summarise(outcome)
    if as_json:
        print_json({"builds": documents})


def _plan_all(recipes: Sequence[Path], flags: ScriptFlags) -> list[tuple[Path, Recipe, Plan]]:
    if from_flags := flags.plan(has_recipe=bool(recipes)):
        return [(Path(), *from_flags)]
    planned, errors = [], []
    for path in dict.fromkeys(recipes):
        try:
            planned.append((path, *plan_recipe(path)))
        except InputError as error:
            errors.append(error)
    errors += [
        InputError(f"{count} recipes are for {name} {version}.", "Give each its own name.")
        for (name, version), count in Counter((p.name, p.version) for *_, p in planned).items()
        if count > 1
    ]
    raise_together(errors)
    return planned


def _summarise(outcome: Outcome) -> None:
    artifacts = outcome.manifest.artifacts
    say(str(outcome.folder), bold=True)
    print_rows(
        (a.path, format_file_size(a.bytes), f"checks: {tally(c.status for c in a.checks)}")
        for a in artifacts
    )
    for cost in outcome.manifest.given_up:
        say(f"  for size: {cost}")
    for check in dict.fromkeys(c for a in artifacts for c in a.checks if c.status == "skipped"):
        say(f"  skipped: {check.name}: {check.reason}")
    print_conversions(outcome.manifest)
    print_aot_sizes(outcome.manifest)
