"""`build` turns recipes into proved artifacts."""

from pathlib import Path
from typing import Any

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.cli.script_flags import ScriptFlags, script_options
from builder.cli.tables import print_aot_sizes, print_conversions
from builder.containers.engine.on_demand import lazy_connection
from builder.formats.manifest import ArtifactRecord
from builder.support.progress import Progress
from builder.support.units import format_file_size
from builder.workflows.build import Builder, BuildResult
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipes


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
    plan_from_flags = ScriptFlags(**script_flags).plan(has_recipe=bool(recipes))
    plans = [plan_from_flags] if plan_from_flags else plan_recipes(recipes)
    with lazy_connection() as engine:
        results = Builder(flags, engine, Progress()).build_all(plans, out)
        if as_json:
            print_json({"builds": [_describe(result) for result in results]})
        else:
            for result in results:
                _print_summary(result)


def _describe(result: BuildResult) -> dict[str, Any]:
    manifest = result.manifest.model_dump(mode="json", exclude_none=True)
    return {"folder": str(result.folder), "rebuilt": result.rebuilt, **manifest}


def _print_summary(result: BuildResult) -> None:
    manifest = result.manifest
    say(str(result.folder), bold=True)
    print_rows(map(_row, manifest.artifacts))
    for cost in manifest.given_up:
        say(f"  for size: {cost}")

    checks = [check for artifact in manifest.artifacts for check in artifact.checks]
    # Several artifacts can have the same skip or warning, which is shown once.
    for check in dict.fromkeys(checks):
        if check.status in ("warning", "skipped"):
            say(f"  {check.status}: {check.name}: {check.reason}")
    print_conversions(manifest)
    print_aot_sizes(manifest)


def _row(artifact: ArtifactRecord) -> tuple[str, str, str]:
    statuses = tally(check.status for check in artifact.checks)
    return artifact.path, format_file_size(artifact.bytes), f"checks: {statuses}"
