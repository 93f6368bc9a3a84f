"""Every way that a command can fail, with its exit code."""

import difflib
from collections.abc import Iterable
from typing import ClassVar

EXIT_INTERRUPTED = 130


class BuilderError(Exception):
    """A failure that the user can act on: what happened, and what to do about it."""

    exit_code: ClassVar[int]

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}".rstrip()


class CompileError(BuilderError):
    """The compile or the link failed."""

    exit_code = 1


class InputError(BuilderError):
    """Bad usage, recipe or model."""

    exit_code = 2


class SetupError(BuilderError):
    """The environment: engine, network, disk, a missing toolchain."""

    exit_code = 3


class NotEnoughMemoryError(BuilderError):
    exit_code = 4


class CheckError(BuilderError):
    """An artifact failed a check or its size budget."""

    exit_code = 5


class BugError(BuilderError):
    exit_code = 70


def raise_together(errors: Iterable[InputError]) -> None:
    """Report all the problems at once, so that the user mends them in one go."""
    texts = [str(error).replace("\n", "\n  ") for error in errors]
    if len(texts) == 1:
        raise InputError(texts[0])
    if texts:
        raise InputError("\n".join([f"{len(texts)} problems:", *texts]))


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for a word that is not one of the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(word.casefold()[:100], by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]}?"
    if len(by_folded) <= 12:
        return f"Choose from: {', '.join(by_folded.values())}."
    return "Check its spelling."
