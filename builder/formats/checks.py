"""A check is the verdict on one thing about an artifact."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

_PROBLEMS_SHOWN = 8


class Check(BaseModel, frozen=True):
    name: str
    status: Literal["passed", "failed", "skipped"]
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
    name: str, problems: Iterable[str], detail: str | None = None, *, remedy: str | None = None
) -> Check:
    """Return a check that has passed if there are no problems, and has failed otherwise."""
    found = list(dict.fromkeys(problems))
    if not found:
        return Check(name=name, status="passed", detail=detail)
    if len(found) > _PROBLEMS_SHOWN:
        left_out = len(found) - _PROBLEMS_SHOWN
        found = [*found[:_PROBLEMS_SHOWN], f"and {left_out} more"]
    return Check(name=name, status="failed", reason="; ".join(found), remedy=remedy)


def skipped(name: str, reason: str, *, required: bool = False) -> Check:
    return Check(name=name, status="skipped", reason=reason, required=required)
