"""Estimates the time that a step still needs, from how fast it has lately gone."""

from collections import deque

# An estimate from a shorter span would jump about, and one from a longer span would lag.
_LEAST_SECONDS = 4
_MOST_SECONDS = 60
# Work that is still being found sets the fraction back a little. A new piece of work does so more.
_NEW_START = 0.25


class TimeLeft:
    def __init__(self) -> None:
        self._readings: deque[tuple[float, float]] = deque()

    def estimate(self, now: float, fraction: float | None) -> float | None:
        """Note how much is done at this time, and return the seconds left if they can be told."""
        readings = self._readings
        if fraction is None or (readings and fraction < readings[-1][1] - _NEW_START):
            readings.clear()
        if fraction is None:
            return None
        readings.append((now, fraction))
        while now - readings[0][0] > _MOST_SECONDS:
            readings.popleft()
        then, fraction_then = readings[0]
        if now - then < _LEAST_SECONDS or not fraction_then < fraction < 1:
            return None
        return (1 - fraction) * (now - then) / (fraction - fraction_then)


def describe_time_left(seconds: float) -> str:
    """Round it, because more digits would claim more than is known."""
    if seconds < 58:
        return f"about {max(5, 5 * round(seconds / 5))} s left"
    return f"about {round(seconds / 60)} min left"
