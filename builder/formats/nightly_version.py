"""Nightly versions: DATE.NUMBER-VERSION, such as 20261225.1-1.4.0.

The date leads, so that pip and Maven take the newest night whatever the recipe's version does.
"""

import re
from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, order=True)
class NightlyVersion:
    day: date
    number: int
    base: str

    def __str__(self) -> str:
        return f"{self.day:%Y%m%d}.{self.number}-{self.base}"


def parse_version(text: str) -> NightlyVersion | None:
    if not (match := re.fullmatch(r"(2\d{7})\.([1-9]\d*)-([\w.+-]+)", text, re.ASCII)):
        return None
    try:
        return NightlyVersion(datetime.strptime(match[1], "%Y%m%d").date(), int(match[2]), match[3])
    except ValueError:
        return None


def base_version(recipe_version: str) -> str:
    """Maven would take a snapshot for a version that can change."""
    return re.sub("(?i)snapshot$", "dev", recipe_version)


def next_version(newest: NightlyVersion | None, today: date, base: str) -> NightlyVersion:
    """Later than `newest`, even if the clock has been set back."""
    if newest and newest.day >= today:
        return NightlyVersion(newest.day, newest.number + 1, base)
    return NightlyVersion(today, 1, base)
