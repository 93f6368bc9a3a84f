"""Lays out a small line chart of how some figures have moved from night to night."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

_WIDTH = 360
_HEIGHT = 90


class TrendPoint(NamedTuple):
    x: float
    y: float
    day: str
    value: int


@dataclass(frozen=True)
class Trend:
    lines: dict[str, list[TrendPoint]]
    top: int
    first: str
    last: str
    width: int = _WIDTH
    height: int = _HEIGHT


def trend_of(nights: Sequence[tuple[datetime, Mapping[str, int]]]) -> Trend | None:
    """Draw one line for each name among the figures. The nights are oldest first."""
    if not nights:
        return None
    top = max(value for _, figures in nights for value in figures.values())
    days = [f"{started:%Y-%m-%d}" for started, _ in nights]
    lines: dict[str, list[TrendPoint]] = {}
    for position, (_, figures) in enumerate(nights):
        x = _WIDTH * position / (len(nights) - 1) if len(nights) > 1 else _WIDTH
        for name, value in figures.items():
            y = _HEIGHT * (1 - value / top)
            point = TrendPoint(round(x, 1), round(y, 1), days[position], value)
            lines.setdefault(name, []).append(point)
    return Trend(lines, top, first=days[0], last=days[-1])
