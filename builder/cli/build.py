from collections import Counter
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import click

from builder.android.ndk import find_ndk
from builder.cli import options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.engine.client import connect
from builder.errors import InputError, raise_together
from builder.output_folder import OutputFolder
from builder.pipeline import Order, Outcome, build, refuse_early
from builder.plan import plan_recipe
from builder.progress import Progress
from builder.units import format_file_size


@click.command("build")
@click.argument("recipes", metavar="RECIPE...", nargs=-1, required=True, type=options.PATH)
@click.option("--out", type=options.PATH, default="dist", help="Write to OUT/NAME/VERSION [dist].")
@options.only_option
@options.memory_option
@options.jobs_option
@click.option("--no-cache", is_flag=True, help="Compile from nothing. The image is kept.")
@options.ndk_options
@json_option
def command(
    recipes: tuple[Path, ...],
    out: Path,
    only: tuple[str, ...],
    memory: str | None,
    jobs: str | None,
    no_cache: bool,
    ndk: Path | None,
    accept_android_licenses: bool,
    as_json: bool,
) -> None:
    """Build, check and publish each recipe's artifacts."""
    orders, errors = [], []
    for path in dict.fromkeys(recipes):
        try:
            recipe, plan = plan_recipe(path)
            request = options.resource_request(recipe.resources, memory, jobs)
            folder = OutputFolder(out / plan.name / plan.version)
            kinds, accepted = (
                plan.kinds(only),
                accept_android_licenses or recipe.android.accept_licenses,
            )
            found = find_ndk(ndk, licence_accepted=accepted) if plan.needs_ndk(kinds) else None
            orders.append(Order(plan, folder, request, kinds, use_cache=not no_cache, ndk=found))
        except InputError as error:
            errors.append(error)
    errors += [
        InputError(f"{count} recipes would be written to {path}.", "Give each its own name.")
        for path, count in Counter(order.folder.path for order in orders).items()
        if count > 1
    ]
    raise_together(errors)
    for order in orders:
        refuse_early(order)

    progress, documents = Progress(), []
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


def _summarise(outcome: Outcome) -> None:
    artifacts = outcome.manifest.artifacts
    say(str(outcome.folder), bold=True)
    print_rows(
        (a.path, format_file_size(a.bytes), f"checks: {tally(c.status for c in a.checks)}")
        for a in artifacts
    )
    for check in (check for a in artifacts for check in a.checks if check.status == "skipped"):
        say(f"  skipped: {check.name}: {check.reason}")
