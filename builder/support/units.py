"""Sizes as people write and read them."""

import re
from decimal import Decimal

MIB = 1 << 20
GIB = 1 << 30

_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?|\.\d{1,9})\s*(?:([kmgt])(i?b|i)?|b|bytes)?", re.ASCII)


def parse_size(text: str) -> int:
    """Bytes in `1.5MB` (powers of ten), `4g` or `4 GiB` (powers of two), or a plain number."""
    match = _SIZE.fullmatch(text.strip().lower())
    if match:
        number, prefix, suffix = match.groups()
        base = 1000 if suffix == "b" else 1024
        size = int(Decimal(number) * base ** (" kmgt".index(prefix) if prefix else 0))
        if size > 0 and (prefix or "." not in number):
            return size
    raise ValueError(f"{text!r} is not a size.\nWrite a number and a unit: 1.5MB, 512m or 4 GiB.")


def parse_duration(text: str) -> float:
    """Seconds in `90s`, `45m` or `1h30m`."""
    part = r"(\d{1,6}(?:\.\d+)?) ?([smh]) ?"
    if re.fullmatch(f"(?:{part})+", text.lower()):
        parts = re.findall(part, text.lower())
        if seconds := sum(float(number) * 60 ** "smh".index(unit) for number, unit in parts):
            return float(seconds)
    raise ValueError(f"{text!r} is not a duration.\nWrite a number and a unit: 90s, 45m or 2h.")


def format_memory(size: int) -> str:
    return f"{size / GIB:.1f} GiB" if size >= 2 * GIB else f"{size / MIB:.0f} MiB"


def format_file_size(size: int) -> str:
    return f"{size / 1e6:.2f} MB" if abs(size) >= 100_000 else f"{size / 1e3:.1f} kB"
