"""Lays out the report's chart of memory over time."""

from collections.abc import Sequence
from dataclasses import dataclass

from builder.formats.manifest import AttemptRecord

_WIDTH = 720
_HEIGHT = 180

Point = tuple[float, float]


@dataclass(frozen=True)
class AttemptCurve:
    """One attempt, in the chart's coordinates."""

    points: list[Point]
    kills: list[Point]
    limit_y: float


@dataclass(frozen=True)
class MemoryChart:
    curves: list[AttemptCurve]
    seconds: float
    top: int  # The top of the chart stands for this many bytes.
    width: int = _WIDTH
    height: int = _HEIGHT


def memory_chart(history: Sequence[AttemptRecord]) -> MemoryChart | None:
    """Put the attempts end to end on one time axis."""
    attempts = [attempt for attempt in history if attempt.samples]
    if not attempts:
        return None
    seconds = sum(map(_duration, attempts)) or 1.0
    top = max(map(_highest_mark, attempts))

    curves = []
    start = 0.0
    for attempt in attempts:
        curves.append(_curve(attempt, start, seconds, top))
        start += _duration(attempt)
    return MemoryChart(curves, seconds, top)


def _curve(attempt: AttemptRecord, start: float, total_seconds: float, top: int) -> AttemptCurve:
    def y_of(size: int) -> float:
        return round(_HEIGHT * (1 - size / top), 1)

    points: list[Point] = []
    kills: list[Point] = []
    kills_marked = 0
    for seconds, used, kills_so_far in attempt.samples:
        x = round(_WIDTH * (start + seconds) / total_seconds, 1)
        points.append((x, y_of(used)))
        if kills_so_far > kills_marked:
            kills.append(points[-1])
            kills_marked = kills_so_far
    # A kill that no sample shows has ended the supervisor, which takes the samples.
    if attempt.oom_kills > kills_marked:
        kills.append(points[-1])
    return AttemptCurve(points, kills, y_of(attempt.limit_bytes))


def _duration(attempt: AttemptRecord) -> float:
    seconds, _used, _kills = attempt.samples[-1]
    return seconds


def _highest_mark(attempt: AttemptRecord) -> int:
    peak = max(used for _seconds, used, _kills in attempt.samples)
    return max(peak, attempt.limit_bytes)
