"""The options that `build`, `nightly` and `bench` share."""

import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from builder.cli.options import jobs_option, memory_option, ndk_options
from builder.compile.remote import parse_remote
from builder.workflows.build_options import BuildOptions

T = TypeVar("T")

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _OnePerLine(click.types.StringParamType):
    # Click would split a variable at spaces, which a value such as `Bearer TOKEN` has.
    envvar_list_splitter = "\n"


def _remote_option(name: str, metavar: str, text: str, **settings: Any) -> Any:
    """Each of these can be set by a variable, which keeps a token off the command line."""
    variable = f"TFLITE_BUILDER_REMOTE_{name.upper()}"
    return click.option(f"--remote-{name}", metavar=metavar, envvar=variable, help=text, **settings)


_OPTIONS = (
    memory_option,
    jobs_option,
    click.option("--no-cache", is_flag=True, help="Compile from nothing. The image is kept."),
    ndk_options,
    click.option("--update-lock", is_flag=True, help="Resolve source.ref again."),
    _remote_option("cache", "URL", "Share compiles through this Bazel remote cache."),
    _remote_option("executor", "URL", "Compile on this remote execution service."),
    _remote_option(
        "header", "NAME=VALUE", "Sent with each remote call.", multiple=True, type=_OnePerLine()
    ),
    _remote_option(
        "property", "NAME=VALUE", "What a worker must have.", multiple=True, type=_OnePerLine()
    ),
    _remote_option("instance", "NAME", "The service's instance, if it has several."),
    _remote_option("certificate", "FILE", "A client certificate for the service.", type=_FILE),
    _remote_option("key", "FILE", "That certificate's private key.", type=_FILE),
    _remote_option(
        "jobs", "N", "Remote compiles at once [16].", type=click.IntRange(1, 1024), default=16
    ),
)


def building_options(command: Callable[..., T]) -> Callable[..., T]:
    """Add these options to a command, which receives them as one argument named `flags`."""

    @functools.wraps(command)
    def with_flags(**given: Any) -> T:
        remote = parse_remote(
            given.pop("remote_cache"),
            given.pop("remote_executor"),
            given.pop("remote_header"),
            given.pop("remote_property"),
            given.pop("remote_jobs"),
            instance=given.pop("remote_instance"),
            certificate=given.pop("remote_certificate"),
            key=given.pop("remote_key"),
        )
        names = [option.name for option in fields(BuildOptions) if option.name in given]
        values = {name: given.pop(name) for name in names}
        return command(flags=BuildOptions(**values, remote=remote), **given)

    decorated: Callable[..., T] = with_flags
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
