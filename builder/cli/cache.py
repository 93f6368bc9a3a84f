import click

from builder.cli.output import json_option, print_json, print_rows
from builder.containers.caches import survey_caches
from builder.containers.engine.client import connect
from builder.support.progress import Progress
from builder.support.units import format_memory, parse_size


@click.group("cache", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """Show the size of the caches, or prune them."""
    if context.invoked_subcommand is None:
        _survey(None, as_json)


@command.command("list")
@json_option
def list_caches(as_json: bool) -> None:
    """Show the size of each cache."""
    _survey(None, as_json)


@command.command("prune")
@click.option(
    "--max-size",
    type=lambda text: 0 if text == "0" else parse_size(text),
    required=True,
    metavar="SIZE",
    help="What may remain in all, such as 5g, or 0.",
)
@json_option
def prune_caches(max_size: int, as_json: bool) -> None:
    """Delete what has gone unused the longest."""
    _survey(max_size, as_json)


def _survey(limit: int | None, as_json: bool) -> None:
    with connect() as engine:
        caches = survey_caches(engine, limit, Progress())
    if as_json:
        entries = [
            {"name": name, "bytes": size.kept, "removed_bytes": size.removed}
            for name, size in caches.items()
        ]
        print_json({"caches": entries})
        return
    print_rows(
        (
            (
                name,
                format_memory(size.kept),
                "" if limit is None else f"{format_memory(size.removed)} removed",
            )
            for name, size in caches.items()
        ),
        indent=0,
    )
