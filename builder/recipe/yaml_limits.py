"""Refuses YAML that is too deep or too large, before anything is built from it.

A few lines of aliases can stand for billions of values, so the file's size is no bound.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import yaml

from builder.support.errors import InputError

MAX_DEPTH = 16
MAX_VALUES = 20_000
MAX_CHARACTERS = 1_000_000


def require_within_limits(path: Path, events: Iterable[yaml.Event]) -> None:
    tally = _Tally()
    for event in events:
        tally.add(event)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if tally.deepest > MAX_DEPTH:
            raise InputError(
                f"{path}:{line}: nested more than {MAX_DEPTH} levels deep.", "No key needs as many."
            )
        if tally.values > MAX_VALUES:
            raise InputError(
                f"{path}:{line}: more than {MAX_VALUES:,} values once aliases are expanded.",
                "Use fewer aliases, and none inside its own anchor.",
            )
        if tally.characters > MAX_CHARACTERS:
            raise InputError(
                f"{path}:{line}: more than {MAX_CHARACTERS:,} characters with aliases expanded.",
                "Use fewer aliases.",
            )


@dataclass(frozen=True)
class _Expansion:
    """An alias stands for this many values and characters, nested this many levels deep."""

    values: int
    levels: int
    characters: int = 0


@dataclass
class _OpenCollection:
    """The parser is inside this list or mapping."""

    anchor: str | None
    values_before: int
    characters_before: int
    deepest: int


class _Tally:
    """Counts the values and levels that a stream would have if its aliases were expanded."""

    def __init__(self) -> None:
        self.values = 0
        self.characters = 0
        self.deepest = 0
        self._open: list[_OpenCollection] = []
        self._anchors: dict[str | None, _Expansion] = {}

    def add(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self.values += 1
            self.characters += len(event.value)
            self._anchors[event.anchor] = _Expansion(1, 0, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            expansion = self._expansion_of(event.anchor)
            self.values += expansion.values
            self.characters += expansion.characters
            self._reach(len(self._open) + expansion.levels)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open.append(
                _OpenCollection(event.anchor, self.values, self.characters, deepest=0)
            )
            self.values += 1
            self._reach(len(self._open))
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = self._open.pop()
            if closed.anchor:
                self._anchors[closed.anchor] = _Expansion(
                    values=self.values - closed.values_before,
                    levels=closed.deepest - len(self._open),
                    characters=self.characters - closed.characters_before,
                )

    def _expansion_of(self, anchor: str | None) -> _Expansion:
        if any(collection.anchor == anchor for collection in self._open):
            # An alias inside its own anchor is endless.
            return _Expansion(values=MAX_VALUES, levels=0)
        # An unknown anchor is refused later by its name.
        return self._anchors.get(anchor, _Expansion(values=1, levels=0))

    def _reach(self, level: int) -> None:
        self.deepest = max(self.deepest, level)
        for collection in self._open:
            collection.deepest = max(collection.deepest, level)
