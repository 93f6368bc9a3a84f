"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from builder.recipe.values import parse_jobs, parse_memory

T = TypeVar("T")
PATH = click.Path(path_type=Path)


def _checked_by(parse: Callable[[str], object]) -> Callable[[str], str]:
    """Refuse a bad value at once, but keep its text: `auto` differs from no flag at all."""

    def check(text: str) -> str:
        parse(text)
        return text

    return check


memory_option = click.option(
    "--memory",
    type=_checked_by(parse_memory),
    metavar="SIZE",
    help="The container's memory limit, such as 4g, or auto.",
)
jobs_option = click.option(
    "--jobs",
    type=_checked_by(parse_jobs),
    metavar="N",
    help="Compiles at once on the first attempt, or auto.",
)
only_option = click.option(
    "--only", multiple=True, metavar="KIND", help="Just this kind of artifact. May be repeated."
)


def ndk_options(command: Callable[..., T]) -> Callable[..., T]:
    own = click.option("--ndk", type=PATH, metavar="DIR", help="Your own Android NDK for Linux.")
    pinned = click.option(
        "--accept-android-licenses",
        is_flag=True,
        help="Accept the NDK's licence, so that the pinned release can be downloaded.",
    )
    return own(pinned(command))
