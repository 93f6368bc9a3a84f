from contextlib import ExitStack
from datetime import datetime, timezone
from functools import cache
from pathlib import Path

import click

from builder.cli import options
from builder.cli.building_options import building_options
from builder.cli.output import json_option, print_json, print_rows, say, tally
from builder.engine.client import connect
from builder.flags import Flags
from builder.nightly.github import report_to_github
from builder.nightly.night import Night
from builder.nightly.pages import write_pages
from builder.nightly.products import Shard, find_recipes, parse_shard, plan_products
from builder.nightly.runner import Runner
from builder.nightly.store import Retention, Store
from builder.progress import Progress
from builder.units import parse_duration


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
    flags: Flags,
    as_json: bool,
) -> int:
    """Build every recipe in a folder that has changed, into a store."""
    progress, store = Progress(), Store(out)
    night = Night(started=datetime.now(timezone.utc), shard=shard and str(shard), products=[])
    recipes, bases = find_recipes(folder)
    for base in bases:
        progress.note(f"{base.name} is a base, so it is not built")
    store.create()
    with store.lock(f"run{night.suffix}", wait=False), ExitStack() as stack:
        engine = cache(lambda: stack.enter_context(connect()))
        retention = Retention(keep, keep_days)
        runner = Runner(store, flags, retention, night.started.date(), engine, progress)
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
