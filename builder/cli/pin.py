from pathlib import Path

import click

from builder.cli import options
from builder.cli.output import say
from builder.formats.nightly_version import parse_version
from builder.publish.store.pages import write_index
from builder.publish.store.store import ProductBuilds, Store
from builder.support.errors import InputError


@click.command("pin")
@click.argument("build", metavar="STORE/NAME/VERSION", type=options.PATH)
@click.option("--remove", is_flag=True, help="Let retention have it again.")
def command(build: Path, remove: bool) -> None:
    """Keep a nightly build whatever --keep and --keep-days say. VERSION can be `latest`."""
    folder = build.resolve()
    version = parse_version(folder.name)
    if version is None or not folder.is_dir():
        raise InputError(f"{build} is not a nightly build.", "Name its folder in the store.")
    store = Store(folder.parent.parent)
    store.create()
    marker = ProductBuilds(store.path, folder.parent.name).pin(version)
    if remove:
        marker.unlink(missing_ok=True)
    else:
        marker.touch()
    with store.lock("pages"):
        write_index(store)
    say(f"{folder.parent.name} {version} is {'not ' if remove else ''}pinned")
