"""Shows a running step on a terminal, with a bar and a line of detail."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from builder.support.terminal_text import printable


@contextmanager
def live_display(title: str) -> Iterator[Callable[[str, float | None], None]]:
    with _LiveStep(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=24),
        TimeElapsedColumn(),
        console=Console(stderr=True, highlight=False),
        transient=True,
        refresh_per_second=4,
    ) as live:
        task = live.add_task(printable(title), total=None, detail="")

        def update(detail: str, fraction: float | None) -> None:
            # A bar that reaches its total stops its clock, and Bazel's total keeps growing.
            total = None if fraction is None else 1.001
            live.update(task, detail=printable(detail), total=total, completed=fraction)

        yield update


class _LiveStep(Progress):
    """The detail gets a line of its own, so that its changing length does not move the bar."""

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        for task in self.tasks:
            yield Text(f"  {task.fields['detail']}", "dim", no_wrap=True, overflow="ellipsis")
