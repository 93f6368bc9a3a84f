"""Turns what was found about single libraries into the verdict of a check."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from builder.formats.checks import MAX_PROBLEMS, Check, verdict

_NAMES_SHOWN = 3
_NAME_CHARACTERS_SHOWN = 160


class Finding(NamedTuple):
    library: str
    text: str  # This continues a sentence that starts with the library's path.
    is_fatal: bool = True  # Otherwise it is odd, but the library should load.


def judge_findings(
    name: str,
    findings: Iterable[Finding],
    optional: Collection[str] = (),
    detail: str | None = None,
) -> Check:
    """Fail for what is fatal, unless it is about one of the `optional` libraries."""
    problems: list[str] = []
    doubts: list[str] = []
    for library, text, is_fatal in findings:
        is_optional = library in optional
        sentences = problems if is_fatal and not is_optional else doubts
        if len(sentences) < MAX_PROBLEMS:
            subject = f"the optional {library}" if is_optional else library
            sentences.append(f"{subject} {text}")
    return verdict(name, problems, detail, doubts=doubts)


def some_of(names: Collection[str]) -> str:
    """List the first few names, as in `a, b, c and 5 more`."""
    shown = ", ".join(name[:_NAME_CHARACTERS_SHOWN] for name in islice(names, _NAMES_SHOWN))
    left_out = len(names) - _NAMES_SHOWN
    return f"{shown} and {left_out} more" if left_out > 0 else shown
