"""`nightly` builds a folder of recipes into a store."""

from pathlib import Path

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.containers.engine.on_demand import lazy_connection
from builder.formats.nightly_run import ProductResult
from builder.publish.store.retention import Retention
from builder.publish.store.store import Store
from builder.support.progress import Progress
from builder.support.units import parse_duration
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions
from builder.workflows.nightly.products import Shard, parse_shard
from builder.workflows.nightly.run import NightlySettings, run_nightly


@click.command("nightly")
@click.argument("folder", metavar="DIR", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--out", type=options.PATH, default="store", metavar="STORE", help="[store]")
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Keep N builds a product [all].")
@click.option("--keep-days", type=click.IntRange(0), metavar="N", help="Keep N days of builds.")
@click.option("--timeout", type=parse_duration, metavar="TIME", help="For each product: 45m.")
@click.option("--total-timeout", type=parse_duration, metavar="TIME", help="For the whole run.")
@click.option("--shard", type=parse_shard, metavar="I/N", help="Every Nth product, from the Ith.")
@building_options
@json_option
def command(
    folder: Path,
    out: Path,
    keep: int | None,
    keep_days: int | None,
    timeout: float | None,
    total_timeout: float | None,
    shard: Shard | None,
    flags: BuildOptions,
    as_json: bool,
) -> int:
    """Build every recipe in a folder that has changed, into a store."""
    settings = NightlySettings(
        retention=Retention(keep, keep_days),
        shard=shard,
        seconds_for_each=timeout,
        seconds_in_all=total_timeout,
    )
    with lazy_connection() as engine:
        run = run_nightly(folder, Store(out), settings, Builder(flags, engine, Progress()))

    if as_json:
        print_json(run.model_dump(mode="json", exclude_none=True))
    else:
        say(f"{out}: {tally(result.status for result in run.products) or 'nothing'}", bold=True)
        print_rows((result.name, result.status, _headline(result)) for result in run.products)
    return run.exit_code


def _headline(result: ProductResult) -> str:
    return result.error.message.partition("\n")[0] if result.error else str(result.version)
