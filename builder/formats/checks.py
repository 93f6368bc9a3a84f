"""A check is the verdict on one thing about an artifact."""

from collections.abc import Iterable
from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field

_PROBLEMS_SHOWN = 8
_CHARACTERS_SHOWN = 1000
# A damaged file can have millions of problems. A check stops looking after this many.
MAX_PROBLEMS = 1000


class Check(BaseModel, frozen=True):
    name: str
    status: Literal["passed", "warning", "failed", "skipped"]
    """A warning is about something odd that should still load. It blocks nothing."""
    reason: str | None = None
    """This says why it did not pass."""
    detail: str | None = None
    """This says what it found when it passed."""
    required: bool = True
    """A required check blocks the artifact even if it was only skipped."""
    xnnpack: bool | None = None
    """For a run of a model, this says whether XNNPACK was applied."""
    remedy: str | None = Field(None, exclude=True)
    """A failed build shows this. It is not stored."""

    @property
    def blocks(self) -> bool:
        """Tell whether it keeps the artifact from being published."""
        return self.status == "failed" or (self.status == "skipped" and self.required)


def verdict(
    name: str,
    problems: Iterable[str],
    detail: str | None = None,
    *,
    doubts: Iterable[str] = (),
    remedy: str | None = None,
) -> Check:
    """Return a check that fails for any problem, or else warns of any doubt, or else passes."""
    if reason := _summary(problems):
        return Check(name=name, status="failed", reason=reason, remedy=remedy)
    if reason := _summary(doubts):
        return Check(name=name, status="warning", reason=reason)
    return Check(name=name, status="passed", detail=detail)


def skipped(name: str, reason: str, *, required: bool = False) -> Check:
    return Check(name=name, status="skipped", reason=reason, required=required)


def not_checked(name: str, why: str) -> Check:
    """Return the check for when the audit had nothing that it could examine."""
    return skipped(name, f"not checked: {why}")


def _summary(sentences: Iterable[str]) -> str:
    taken = [sentence[:_CHARACTERS_SHOWN] for sentence in islice(sentences, MAX_PROBLEMS)]
    found = list(dict.fromkeys(taken))
    if len(found) > _PROBLEMS_SHOWN:
        at_least = "at least " if len(taken) == MAX_PROBLEMS else ""
        found[_PROBLEMS_SHOWN:] = [f"and {at_least}{len(found) - _PROBLEMS_SHOWN} more"]
    return "; ".join(found)
