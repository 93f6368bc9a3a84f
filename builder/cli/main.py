"""The entry point, and the one place where a failure becomes a message and an exit code."""

import gc
import importlib
import sys
from typing import NoReturn

import click

from builder import __version__
from builder.cli.output import print_json
from builder.cli.streams import GuardedStreams
from builder.support.error_handling import as_builder_error
from builder.support.errors import EXIT_INTERRUPTED, InputError, SetupError
from builder.support.interrupts import treat_termination_as_interrupt
from builder.support.secrets import redacted, remember_command_line
from builder.support.terminal_text import printable

# Each is a module of this package, and `--help` lists them in this order.
_COMMANDS = (
    "init",
    "inspect",
    "plan",
    "build",
    "verify",
    "check",
    "bench",
    "transform",
    "nightly",
    "pin",
    "doctor",
    "image",
    "cache",
    "schema",
)


class _LazyGroup(click.Group):
    """A group that imports only the command that was asked for, to start quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        # Imports are most of a quick command's time, and what they make is never garbage.
        gc.disable()
        try:
            command: click.Command = importlib.import_module(f"builder.cli.{cmd_name}").command
        finally:
            gc.freeze()
            gc.enable()
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tflite-builder")
def commands() -> None:
    """Build the smallest TensorFlow Lite runtime that runs your models, and prove that it does."""


def main() -> NoReturn:
    treat_termination_as_interrupt()
    streams = GuardedStreams()
    exit_code = run(sys.argv[1:])
    for name, error in streams.failures().items():
        _print_error(f"Cannot write to {name}: {error.strerror}.", "Free space, or redirect it.")
        # A command's own failure says more than the loss of its output.
        exit_code = exit_code or SetupError.exit_code
    sys.exit(exit_code)


def _print_error(message: str, remedy: str) -> None:
    click.secho("error: ", fg="red", bold=True, nl=False, err=True)
    click.echo(printable(f"{message}\n{remedy}".rstrip()), err=True)


def run(arguments: list[str]) -> int:
    def fail(code: int, message: str, remedy: str = "") -> int:
        _print_error(message, remedy)
        if "--json" in arguments:
            print_json({"error": {"exit_code": code, "message": message, "remedy": remedy}})
        return code

    remember_command_line(arguments)
    try:
        return int(commands.main(arguments, "tflite-builder", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return InputError.exit_code
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "tflite-builder"
        message = redacted(error.format_message())
        return fail(InputError.exit_code, message, f"See `{path} --help`.")
    except (KeyboardInterrupt, click.Abort):
        return fail(EXIT_INTERRUPTED, "Interrupted.")
    except Exception as error:
        known = as_builder_error(error)
        return fail(known.exit_code, known.message, known.remedy)
