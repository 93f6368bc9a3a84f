"""Shows named, timed steps on standard error: live on a terminal, as plain lines elsewhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console, RenderableType
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as LiveProgress
from rich.text import Text

from builder.support.terminal_text import printable

Update = Callable[[str, float | None], None]
"""Reports what a step is doing now and, if known, the fraction of it that is done."""

_PLAIN_INTERVAL_SECONDS = 15


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m{rest:02}s" if minutes else f"{seconds:.1f}s"


@dataclass
class RunningStep:
    """The code inside a step reports through this. It may fail the step without raising."""

    update: Update
    succeeded: bool = True


class Progress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._started = time.monotonic()

    def note(self, message: str, style: str = "") -> None:
        if not self._console.is_terminal:
            minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
            message = f"[{minutes:02}:{seconds:02}] {message}"
        self._console.print(Text(printable(message), style), soft_wrap=True)

    def warn(self, message: str) -> None:
        self.note(f"warning: {message}", "yellow")

    @contextmanager
    def step(self, title: str) -> Iterator[RunningStep]:
        """Show a step while the block runs, and then how long it took."""
        started = time.monotonic()
        display = self._live_display if self._console.is_terminal else self._plain_display
        with display(title) as update:
            step = RunningStep(update)
            yield step
        duration = format_duration(time.monotonic() - started)
        if step.succeeded:
            self.note(f"{title}: done in {duration}", "green")
        else:
            self.note(f"{title}: stopped after {duration}", "red")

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

    @contextmanager
    def _live_display(self, title: str) -> Iterator[Update]:
        with _LiveStep(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=24),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=4,
        ) as live:
            task = live.add_task(printable(title), total=None, detail="")

            def update(detail: str, fraction: float | None) -> None:
                # A bar that reaches its total stops its clock, and Bazel's total keeps growing.
                total = None if fraction is None else 1.001
                live.update(task, detail=printable(detail), total=total, completed=fraction)

            yield update


class _LiveStep(LiveProgress):
    """The detail gets a line of its own, so that its changing length does not move the bar."""

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        for task in self.tasks:
            yield Text(f"  {task.fields['detail']}", "dim", no_wrap=True, overflow="ellipsis")
