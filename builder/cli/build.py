from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.cli.script_flags import ScriptFlags, script_options
from builder.cli.tables import print_aot_sizes, print_conversions
from builder.containers.engine.client import lazy_connection
from builder.planning.plan import Plan
from builder.publish.output_folder import OutputFolder
from builder.support.errors import InputError, raise_together
from builder.support.progress import Progress
from builder.support.units import format_file_size
from builder.workflows.build import Builder, BuildResult
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe


@click.command("build")
@click.argument("recipes", metavar="RECIPE...", nargs=-1, type=options.PATH)
@click.option("--out", type=options.PATH, default="dist", help="Write to OUT/NAME/VERSION [dist].")
@options.only_option
@building_options
@json_option
@script_options
def command(
    recipes: tuple[Path, ...], out: Path, flags: BuildOptions, as_json: bool, **script_flags: Any
) -> None:
    """Build, check and publish each recipe's artifacts."""
    plans = _plan_all(recipes, ScriptFlags(**script_flags))
    documents = []
    with lazy_connection() as engine:
        builder = Builder(flags, engine, Progress())
        # Every recipe is refused or accepted before the first one is built.
        builds = [builder.resolve(plan) for plan in plans]
        folders = [OutputFolder(out / plan.product.name / plan.product.version) for plan in plans]
        for folder in folders:
            folder.previous()  # This refuses a place that cannot be written.

        for resolved, folder in zip(builds, folders, strict=True):
            outcome = builder.build(resolved, folder)
            manifest = outcome.manifest.model_dump(mode="json", exclude_none=True)
            documents.append(
                {"folder": str(outcome.folder), "rebuilt": outcome.rebuilt, **manifest}
            )
            if not as_json:
                _summarise(outcome)
    if as_json:
        print_json({"builds": documents})


def _plan_all(recipes: Sequence[Path], flags: ScriptFlags) -> list[Plan]:
    if from_flags := flags.plan(has_recipe=bool(recipes)):
        return [from_flags]
    planned, errors = [], []
    for path in dict.fromkeys(recipes):
        try:
            planned.append(plan_recipe(path))
        except InputError as error:
            errors.append(error)
    errors += [
        InputError(f"{count} recipes are for {product}.", "Give each its own name.")
        for product, count in Counter(plan.product for plan in planned).items()
        if count > 1
    ]
    raise_together(errors)
    return planned


def _summarise(outcome: BuildResult) -> None:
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
