"""Prints results. They go to standard output, and all else to standard error."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence

import click

from builder.support.terminal_text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def say(text: str = "", *, bold: bool = False) -> None:
    click.secho(printable(text), bold=bold)


def print_rows(rows: Iterable[Sequence[str]], indent: int = 2) -> None:
    """Print columns that line up. Nothing is wrapped or cut, so a name can be copied whole."""
    table = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.echo(" " * indent + "  ".join(cells).rstrip())


def tally(statuses: Iterable[str]) -> str:
    """Count the statuses, as in `12 passed, 1 skipped`."""
    counts = Counter(statuses)
    return ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
