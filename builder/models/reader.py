"""Reads a .tflite file's structure. The file is mapped, and its weights are never touched."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from builder.models.mapped_file import DAMAGE_ERRORS, MappedFile
from builder.models.summarizer import Summarizer
from builder.models.summary import ModelSummary
from builder.support.errors import InputError, raise_together
from builder.support.patterns import FileSearch


def read_model(path: Path) -> ModelSummary:
    file = MappedFile(path)
    try:
        return Summarizer(file).summarize()
    except DAMAGE_ERRORS as error:
        raise InputError(
            f"{path} is truncated or corrupt: parts of the model lie outside its {file.size:,} "
            "bytes, or contradict each other.",
            "Export, copy or download it again.",
        ) from error


def read_models(paths: Iterable[Path]) -> list[ModelSummary]:
    """Read every model, or report together all those that cannot be read."""
    models = []
    errors = []
    for path in _expand_patterns(paths):
        try:
            models.append(read_model(path))
        except InputError as error:
            errors.append(error)
    raise_together(errors)
    return models


def _expand_patterns(paths: Iterable[Path]) -> Iterator[Path]:
    """Windows shells, and quotes, leave patterns to the program."""
    search = FileSearch()
    for path in paths:
        # Unlike Path.exists, this does not raise for a name that is too long.
        matches = [] if os.path.lexists(path) else search.matches(str(path))
        yield from matches or [path]
