"""Each way in which a command can fail is a class here, with its exit code."""

import difflib
from collections.abc import Iterable, Sequence
from typing import ClassVar

from builder.support.secrets import redacted

EXIT_INTERRUPTED = 130

_MOST_CHOICES_LISTED = 12


class BuilderError(Exception):
    """The user can act on this failure, so it says what happened and what to do about it."""

    exit_code: ClassVar[int]

    def __init__(self, message: str, remedy: str = "") -> None:
        self.message = redacted(message)
        self.remedy = redacted(remedy)
        super().__init__(self.message)

    def __str__(self) -> str:
        return f"{self.message}\n{self.remedy}".rstrip()


class CompileError(BuilderError):
    """The compile or the link failed."""

    exit_code = 1


class InputError(BuilderError):
    """The command line, a recipe or a model is wrong."""

    exit_code = 2


class SetupError(BuilderError):
    """The machine is not ready: its engine, network, disk or toolchain is at fault."""

    exit_code = 3


class NotEnoughMemoryError(BuilderError):
    """The build does not fit in the memory that it may use."""

    exit_code = 4


class CheckError(BuilderError):
    """An artifact failed a check or its size budget."""

    exit_code = 5


class BugError(BuilderError):
    """The fault is this program's own."""

    exit_code = 70


def raise_together(errors: Iterable[InputError]) -> None:
    """Report all the problems at once, if there are any, so that the user mends them in one go."""
    if found := list(errors):
        raise combine_errors(found)


def combine_errors(errors: Sequence[InputError]) -> InputError:
    """Make one error out of one or more, with each remedy indented under its problem."""
    texts = [str(error).replace("\n", "\n  ") for error in errors]
    if len(texts) == 1:
        return InputError(texts[0])
    return InputError("\n".join([f"{len(texts)} problems:", *texts]))


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a remedy for a word that is not one of the choices."""
    distinct_choices = list(dict.fromkeys(choices))
    ending_in_it = [choice for choice in distinct_choices if choice.endswith(f"_{word}")]
    if len(ending_in_it) == 1:
        return f"Did you mean {ending_in_it[0]}?"
    if similar := closest_match(word, distinct_choices):
        return f"Did you mean {similar}?"
    if len(distinct_choices) <= _MOST_CHOICES_LISTED:
        return f"Choose from: {', '.join(distinct_choices)}."
    return "Check its spelling."


def closest_match(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is probably a misspelling of, in any letter case."""
    by_folded_case = {choice.casefold(): choice for choice in choices}
    # The word is cut short because the comparison is slow on long text.
    matches = difflib.get_close_matches(word.casefold()[:100], by_folded_case, n=1)
    return by_folded_case[matches[0]] if matches else None
