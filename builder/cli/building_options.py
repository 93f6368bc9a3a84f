"""The options that `build`, `nightly` and `bench` share."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

import click

from builder.cli.options import jobs_option, memory_option, ndk_options
from builder.compile.remote import parse_remote
from builder.workflows.build_options import BuildOptions

T = TypeVar("T")


class _Lines(click.types.StringParamType):
    envvar_list_splitter = "\n"  # a value can have spaces: Bearer TOKEN


def _remote(name: str, metavar: str, text: str, **settings: Any) -> Any:
    variable = f"TFLITE_BUILDER_REMOTE_{name.upper()}"
    return click.option(f"--remote-{name}", metavar=metavar, envvar=variable, help=text, **settings)


_BUILDING = (
    memory_option,
    jobs_option,
    click.option("--no-cache", is_flag=True, help="Compile from nothing. The image is kept."),
    ndk_options,
    click.option("--update-lock", is_flag=True, help="Resolve source.ref again."),
    _remote("cache", "URL", "Share compiles through this Bazel remote cache."),
    _remote("executor", "URL", "Compile on this remote execution service."),
    _remote("header", "NAME=VALUE", "Sent with each remote call.", multiple=True, type=_Lines()),
    _remote("property", "NAME=VALUE", "What a worker must have.", multiple=True, type=_Lines()),
    _remote("jobs", "N", "Remote compiles at once [16].", type=click.IntRange(1, 1024), default=16),
)


def building_options(command: Callable[..., T]) -> Callable[..., T]:
    """The options of the commands that build, passed on as one argument named `flags`."""

    @functools.wraps(command)
    def with_flags(**given: Any) -> T:
        names = ("cache", "executor", "header", "property", "jobs")
        remote = parse_remote(*(given.pop(f"remote_{name}") for name in names))
        own = {f.name: given.pop(f.name) for f in fields(BuildOptions) if f.name in given}
        return command(flags=BuildOptions(**own, remote=remote), **given)

    decorated: Callable[..., T] = with_flags
    for option in reversed(_BUILDING):
        decorated = option(decorated)
    return decorated
