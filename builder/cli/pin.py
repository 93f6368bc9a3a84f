"""`pin` keeps a nightly build from retention."""

from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import say
from builder.workflows.nightly.pin import set_pinned


@click.command("pin")
@click.argument("build", metavar="STORE/NAME/VERSION", type=options.PATH)
@click.option("--remove", is_flag=True, help="Let retention have it again.")
def command(build: Path, remove: bool) -> None:
    """Keep a nightly build whatever --keep and --keep-days say. VERSION can be `latest`."""
    name, version = set_pinned(build, pinned=not remove)
    say(f"{name} {version} is {'not pinned' if remove else 'pinned'}")
