"""A nightly version is DATE.NUMBER-VERSION, such as 20261225.1-1.4.0.

The date leads, so that pip and Maven take the newest night whatever the recipe's version does.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime

_VERSION = re.compile(r"(?P<day>2\d{7})\.(?P<number>[1-9]\d*)-(?P<base>[\w.+-]+)", re.ASCII)


@dataclass(frozen=True, order=True)
class NightlyVersion:
    day: date
    number: int
    """This counts the day's builds from 1."""
    base: str
    """This comes from the recipe's own version."""

    def __str__(self) -> str:
        return f"{self.day:%Y%m%d}.{self.number}-{self.base}"


def parse_version(text: str) -> NightlyVersion | None:
    """Return None for any other text, such as the name of a stray folder in a store."""
    match = _VERSION.fullmatch(text)
    if match is None:
        return None
    try:
        day = datetime.strptime(match["day"], "%Y%m%d").date()
        return NightlyVersion(day, int(match["number"]), match["base"])
    except ValueError:
        return None


def base_version(recipe_version: str) -> str:
    """Replace a final SNAPSHOT, which Maven would take for a version that can change."""
    return re.sub("(?i)snapshot$", "dev", recipe_version)


def next_version(newest: NightlyVersion | None, today: date, base: str) -> NightlyVersion:
    """Return a version that is later than `newest`, even if the clock has been set back."""
    if newest and newest.day >= today:
        return NightlyVersion(newest.day, newest.number + 1, base)
    return NightlyVersion(today, 1, base)
