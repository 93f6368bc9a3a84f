"""report.html: the manifest, for people."""

from dataclasses import dataclass

from builder.formats.manifest import AttemptRecord, Manifest
from builder.publish.comparison import describe_changes
from builder.support.templates import template_renderer

render = template_renderer("builder.publish")

_WIDTH, _HEIGHT = 720, 180


@dataclass(frozen=True)
class AttemptCurve:
    """One attempt, in the chart's coordinates."""

    points: list[tuple[float, float]]
    kills: list[tuple[float, float]]
    limit_y: float


@dataclass(frozen=True)
class MemoryChart:
    curves: list[AttemptCurve]
    seconds: float
    top: int
    width: int = _WIDTH
    height: int = _HEIGHT


def render_report(manifest: Manifest, previous: Manifest | None) -> str:
    earlier = previous.artifacts if previous else []
    # The same library differs little from one Python to the next.
    libraries = {
        (artifact.kind, size.library.partition("/")[0], size.library.rpartition("/")[2]): size
        for artifact in manifest.artifacts
        for size in artifact.sizes
    }
    return render(
        "report.html",
        manifest=manifest,
        previous=previous,
        changes=describe_changes(previous, manifest),
        libraries=libraries.values(),
        previous_libraries={size.library: size for a in earlier for size in a.sizes},
        chart=memory_chart(manifest.memory.history),
    )


def memory_chart(attempts: list[AttemptRecord]) -> MemoryChart | None:
    """The attempts, end to end on one time axis."""
    attempts = [attempt for attempt in attempts if attempt.samples]
    if not attempts:
        return None
    seconds = sum(attempt.samples[-1][0] for attempt in attempts) or 1.0
    top = max(max(a.limit_bytes, *(used for _, used, _ in a.samples)) for a in attempts)

    def y(size: int) -> float:
        return round(_HEIGHT * (1 - size / top), 1)

    curves, start = [], 0.0
    for attempt in attempts:
        points, kills, counted = [], [], 0
        for at, used, kills_so_far in attempt.samples:
            points.append((round(_WIDTH * (start + at) / seconds, 1), y(used)))
            if kills_so_far > counted:
                kills.append(points[-1])
                counted = kills_so_far
        if attempt.oom_kills > counted:  # the last kill took the witness with it
            kills.append(points[-1])
        curves.append(AttemptCurve(points, kills, y(attempt.limit_bytes)))
        start += attempt.samples[-1][0]
    return MemoryChart(curves, seconds, top)
