"""Reads the structure of .tflite files, and of the models in bundles.

A file is mapped, and its weights are never touched.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from builder.models.bundle import is_bundle, unpack_models
from builder.models.mapped_file import DAMAGE_ERRORS, MappedFile, ModelBudget, map_model, map_path
from builder.models.summarizer import Summarizer
from builder.models.summary import ModelSummary
from builder.support.bundle_paths import paths_into_bundles, split_at_bundle
from builder.support.errors import InputError, raise_together, suggest
from builder.support.input_files import real_path
from builder.support.patterns import FileSearch


def read_model(path: Path) -> ModelSummary:
    """Read a .tflite file. `read_models` also takes bundles and patterns."""
    data = map_path(path)
    return _summarize(MappedFile(path, data, ModelBudget(path, len(data))))


def read_models(paths: Iterable[Path]) -> list[ModelSummary]:
    """Read every model, or report together all those that cannot be read."""
    bundles = BundleReader()
    models: list[ModelSummary] = []
    errors: dict[str, InputError] = {}
    for path in expand_patterns(paths):
        try:
            models += bundles.models_at(path) or [read_model(path)]
        except InputError as error:
            errors[str(error)] = error
    raise_together(errors.values())
    return models


def expand_patterns(paths: Iterable[Path]) -> Iterator[Path]:
    """Windows shells, and quotes, leave patterns to the program."""
    search = FileSearch()

    def find(pattern: str) -> list[Path]:
        # Unlike Path.exists, this does not raise for a name that is too long.
        return [Path(pattern)] if os.path.lexists(pattern) else search.matches(pattern)

    for path in paths:
        yield from find(str(path)) or paths_into_bundles(str(path), find) or [path]


class BundleReader:
    """Reads each bundle once, however many paths lead into it."""

    def __init__(self) -> None:
        self._outcomes: dict[Path, dict[str, ModelSummary] | InputError] = {}

    def models_at(self, path: Path) -> Sequence[ModelSummary]:
        """Return the models that a path names in a bundle, or none if it leads to no bundle."""
        bundle, wanted = split_at_bundle(path) or (None, "")
        if not bundle or not is_bundle(bundle):
            return []
        models = self._models_by_name(bundle)
        names = [name for name in models if not wanted or f"{name}/".startswith(f"{wanted}/")]
        if not names:
            raise InputError(f"{bundle} holds no model {wanted[:300]}.", suggest(wanted, models))
        return [replace(models[name], path=bundle / name) for name in names]

    def _models_by_name(self, bundle: Path) -> dict[str, ModelSummary]:
        file = real_path(bundle)
        if file not in self._outcomes:
            try:
                self._outcomes[file] = dict(_read_bundle(bundle))
            except InputError as error:
                self._outcomes[file] = error
        outcome = self._outcomes[file]
        if isinstance(outcome, InputError):
            raise outcome
        return outcome


def _read_bundle(bundle: Path) -> Iterator[tuple[str, ModelSummary]]:
    # The models share the limits of one, since a small bundle can hold many large tables.
    budget = ModelBudget(bundle, bundle.stat().st_size)
    for member, file in unpack_models(bundle):
        path = bundle / member.name
        summary = _summarize(MappedFile(path, map_model(path, file), budget))
        yield member.name, replace(summary, member=member)


def _summarize(file: MappedFile) -> ModelSummary:
    try:
        return Summarizer(file).summarize()
    except DAMAGE_ERRORS as error:
        raise InputError(
            f"{file.path} is truncated or corrupt: parts of the model lie outside its "
            f"{file.size:,} bytes, or contradict each other.",
            "Export, copy or download it again.",
        ) from error
