"""Reads every model that a recipe names, and gives each a name of its own."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from builder.models.model import Model
from builder.models.reader import read_model
from builder.models.test_data import read_test_data
from builder.planning.selection import unsupported
from builder.planning.tensorflow_model import (
    TensorFlowModel,
    read_tensorflow_model,
    tensorflow_format,
)
from builder.recipe.schema import ModelEntry, Recipe
from builder.support.errors import InputError, raise_together

_KEYS_FOR_TFLITE = {"path", "test_data", "tolerance"}


def gather_models(
    recipe: Recipe, folder: Path
) -> tuple[tuple[Model, ...], tuple[TensorFlowModel, ...]]:
    entries = _entries(recipe)
    namesakes = Counter(path.name for path, _ in entries)
    models, sources, errors = [], [], list[InputError]()
    for path, entry in entries:
        try:
            if tensorflow_format(path):
                sources.append(read_tensorflow_model(path, entry))
                continue
            summary = read_model(path)
            errors += _misplaced_keys(path, entry)
            errors += unsupported(summary, recipe.runtime, own_tree=recipe.source.is_own)
            test_data = read_test_data(entry.test_data, summary) if entry.test_data else None
            long_name = Path(os.path.relpath(path, folder)).as_posix()
            name = long_name if namesakes[path.name] > 1 else path.name
            models.append(Model(name, summary, test_data, entry.tolerance))
        except InputError as error:
            errors.append(error)
    sources = list(_with_unique_stems(sources, taken={model.name.lower() for model in models}))
    raise_together(errors)
    return tuple(models), tuple(sources)


def _entries(recipe: Recipe) -> list[tuple[Path, ModelEntry]]:
    """A file that a pattern also matches keeps the options of its own entry.

    A TensorFlow model can have several, such as one per way to quantise it.
    """
    found: dict[Path, list[tuple[Path, ModelEntry]]] = {}
    for entry in recipe.models:
        for path in entry.path:
            earlier = found.setdefault(path.resolve(), [])
            if not tensorflow_format(path):
                if not earlier or entry.model_fields_set != {"path"}:
                    earlier[:] = [(path, entry)]
            elif all(_options(entry) != _options(other) for _, other in earlier):
                earlier.append((path, entry))
    return [pair for pairs in found.values() for pair in pairs]


def _options(entry: ModelEntry) -> dict[str, object]:
    return {name: value for name, value in entry if name != "path"}


def _misplaced_keys(path: Path, entry: ModelEntry) -> Iterator[InputError]:
    for name, field in ModelEntry.model_fields.items():
        if name not in _KEYS_FOR_TFLITE and getattr(entry, name) != field.default:
            yield InputError(
                f"{path}: `{field.alias or name}` is for TensorFlow models, not .tflite files.",
                "Remove it, or name the model that this file was converted from.",
            )


def _with_unique_stems(
    sources: list[TensorFlowModel], taken: set[str]
) -> Iterator[TensorFlowModel]:
    for source in sources:
        stems = (source.stem if n == 1 else f"{source.stem}_{n}" for n in count(1))
        stem = next(stem for stem in stems if f"{stem}.tflite".lower() not in taken)
        taken.add(f"{stem}.tflite".lower())
        yield replace(source, stem=stem)
