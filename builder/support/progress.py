"""Shows named, timed steps on standard error: live on a terminal, as plain lines elsewhere."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import click

from builder.support.terminal_text import printable
from builder.support.time_left import TimeLeft, describe_time_left
from builder.support.units import format_bytes_of

Update = Callable[[str, float | None], None]
"""Reports what a step is doing now and, if known, the fraction of it that is done."""

_PLAIN_INTERVAL_SECONDS = 15


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes else f"{seconds:.1f}s"


def _is_terminal() -> bool:
    """The variable is a convention by which a user overrules the stream's own answer."""
    overruled = os.environ.get("TTY_COMPATIBLE")
    return overruled == "1" if overruled in ("0", "1") else sys.stderr.isatty()


def showing_bytes(update: Update) -> Callable[[int, int], None]:
    """Return a function that reports how many bytes of how many have been moved."""
    return lambda done, total: update(format_bytes_of(done, total), done / total)


def _with_time_left(update: Update) -> Update:
    time_left = TimeLeft()

    def update_with_estimate(detail: str, fraction: float | None) -> None:
        seconds = time_left.estimate(time.monotonic(), fraction)
        # The estimate comes first, because a long detail is cut short on a terminal.
        update(detail if seconds is None else f"{describe_time_left(seconds)} | {detail}", fraction)

    return update_with_estimate


@dataclass
class RunningStep:
    """The code inside a step reports through this. It may fail the step without raising."""

    update: Update
    succeeded: bool = True


class Progress:
    def __init__(self) -> None:
        self._is_terminal = _is_terminal()
        self._started = time.monotonic()

    def note(self, message: str, colour: str | None = None) -> None:
        if not self._is_terminal:
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            message = f"[{minutes:02}:{seconds:02}] {message}"
        click.secho(printable(message), fg=None if os.environ.get("NO_COLOR") else colour, err=True)

    def warn(self, message: str) -> None:
        self.note(f"warning: {message}", "yellow")

    @contextmanager
    def step(self, title: str) -> Iterator[RunningStep]:
        """Show a step while the block runs, and then how long it took."""
        started = time.monotonic()
        with self._display(title) as update:
            step = RunningStep(_with_time_left(update))
            yield step
        duration = format_duration(time.monotonic() - started)
        if step.succeeded:
            self.note(f"{title}: done in {duration}", "green")
        else:
            self.note(f"{title}: stopped after {duration}", "red")

    def _display(self, title: str) -> AbstractContextManager[Update]:
        if not self._is_terminal:
            return self._plain_display(title)
        # A command that has no step to show starts sooner without the library behind this.
        from builder.support.live_step import live_display

        return live_display(title)

    @contextmanager
    def _plain_display(self, title: str) -> Iterator[Update]:
        """Print a line now and then, so that a log shows life without being flooded."""
        self.note(title)
        last_printed = time.monotonic()

        def update(detail: str, _fraction: float | None) -> None:
            nonlocal last_printed
            if time.monotonic() - last_printed >= _PLAIN_INTERVAL_SECONDS:
                last_printed = time.monotonic()
                self.note(f"  {detail}")

        yield update
