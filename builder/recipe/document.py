"""A document is a recipe's plain data, which remembers its lines so that errors can name them."""

from dataclasses import dataclass, field
from pathlib import Path

from builder.support.errors import InputError

KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead to a value, such as ("models", 0, "path")."""


@dataclass
class Document:
    path: Path
    data: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    """This is empty if the data came from flags and not from a file."""
    inherited_from: dict[KeyPath, Path] = field(default_factory=dict)
    """Each key that a base gave is listed here with the base's file."""
    errors: list[tuple[int, InputError]] = field(default_factory=list)
    """Each error comes with its line, so that they can be shown in the file's order."""
    spelled_null: set[KeyPath] = field(default_factory=set)
    """These keys say `null` or `~`, where others have nothing after the colon."""
    warnings: dict[KeyPath, str] = field(default_factory=dict)

    def add_error(self, key: KeyPath, message: str, remedy: str, line: int | None = None) -> None:
        """Note a problem and carry on, so that the user sees all of them at once."""
        line = line or self.lines.get(self._nearest_written(key), 1)
        self.errors.append((line, InputError(f"{self._place(key, line)}: {message}", remedy)))

    def add_warning(self, key: KeyPath, message: str) -> None:
        self.warnings[key] = f"{self._place(key, self.lines[key])}: {message}"

    def _place(self, key: KeyPath, line: int) -> str:
        file = self.inherited_from.get(self._nearest_written(key), self.path)
        place = f"{file}:{line}" if self.lines else str(file)
        if name := _dotted_name(key):
            place += f": {name}"
        return place

    def _nearest_written(self, key: KeyPath) -> KeyPath:
        """A missing key has no line, so use the nearest key around it that the file has."""
        found: KeyPath = ()
        for part in key:
            if (*found, part) in self.lines:
                found = (*found, part)
        return found


def _dotted_name(key: KeyPath) -> str:
    """Spell a key as errors show it, such as models[0].path."""
    parts = [f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in key]
    return "".join(parts).lstrip(".")
