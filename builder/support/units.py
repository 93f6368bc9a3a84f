"""Reads and writes sizes and durations as people do."""

import re
from decimal import Decimal

MIB = 1 << 20
GIB = 1 << 30

_SIZE = re.compile(
    r"""
    (?P<number> \d{1,15} (?:\.\d{1,9})? | \.\d{1,9} )
    \s*
    (?: (?P<prefix>[kmgt]) (?P<suffix>ib|b|i)? | b | bytes )?
    """,
    re.ASCII | re.VERBOSE,
)
_POWER_OF_PREFIX = {"k": 1, "m": 2, "g": 3, "t": 4}

_DURATION_PART = r"(\d{1,6}(?:\.\d+)?) ?([smh]) ?"
_SECONDS_IN_UNIT = {"s": 1, "m": 60, "h": 3600}


def parse_size(text: str) -> int:
    """Count the bytes in `1.5MB` (powers of ten), `4g` or `4 GiB` (powers of two), or `900`."""
    if match := _SIZE.fullmatch(text.strip().lower()):
        base = 1000 if match["suffix"] == "b" else 1024
        power = _POWER_OF_PREFIX.get(match["prefix"], 0)
        size = int(Decimal(match["number"]) * base**power)
        is_fraction_of_bytes = "." in match["number"] and not match["prefix"]
        if size > 0 and not is_fraction_of_bytes:
            return size
    raise ValueError(f"{text!r} is not a size.\nWrite a number and a unit: 800kB, 1.5MB or 4m.")


def parse_duration(text: str) -> float:
    """Count the seconds in `90s`, `45m` or `1h30m`."""
    if re.fullmatch(f"(?:{_DURATION_PART})+", text.lower()):
        parts = re.findall(_DURATION_PART, text.lower())
        seconds = sum(float(number) * _SECONDS_IN_UNIT[unit] for number, unit in parts)
        if seconds > 0:
            return seconds
    raise ValueError(f"{text!r} is not a duration.\nWrite a number and a unit: 90s, 45m or 2h.")


def format_memory(size: int) -> str:
    """Use one unit for every size, so that those in a message can be compared at a glance."""
    return f"{size / MIB:,.0f} MiB"


def format_file_size(size: int) -> str:
    return f"{size / 1e6:.2f} MB" if abs(size) >= 100_000 else f"{size / 1e3:.1f} kB"


def format_bytes_of(done: int, total: int) -> str:
    return f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
