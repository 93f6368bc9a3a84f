from datetime import datetime, timezone
from pathlib import Path

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.containers.engine.client import lazy_connection
from builder.formats.nightly_run import NightlyRun
from builder.publish.github import report_to_github
from builder.publish.store.pages import write_pages
from builder.publish.store.store import Retention, Store
from builder.support.progress import Progress
from builder.support.units import parse_duration
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions
from builder.workflows.nightly.products import Shard, find_recipes, parse_shard, plan_products
from builder.workflows.nightly.run import NightlyBuilder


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
    progress, store = Progress(), Store(out)
    night = NightlyRun(started=datetime.now(timezone.utc), shard=shard and str(shard), products=[])
    recipes, bases = find_recipes(folder)
    for base in bases:
        progress.note(f"{base.name} is a base, so it is not built")
    store.create()
    with store.lock(f"run{night.suffix}", wait=False), lazy_connection() as engine:
        retention = Retention(keep, keep_days)
        runner = NightlyBuilder(
            Builder(flags, engine, progress), store, retention, night.started.date()
        )
        products = plan_products(recipes, shard)
        night.products = runner.run(products, each=timeout, in_all=total_timeout)
        report_to_github(night)
        write_pages(store, night)

    if as_json:
        print_json(night.model_dump(mode="json", exclude_none=True))
    else:
        say(f"{out}: {tally(result.status for result in night.products) or 'nothing'}", bold=True)
        print_rows(
            (r.name, r.status, r.error.message.partition("\n")[0] if r.error else str(r.version))
            for r in night.products
        )
    return night.exit_code
