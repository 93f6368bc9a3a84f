"""Reads every model that a recipe names, and gives each a name of its own."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from builder.models.model import Model
from builder.models.reader import BundleReader, read_model
from builder.models.summary import ModelSummary
from builder.models.test_data import CheckedArrays, read_test_data
from builder.planning.cpp_names import with_usable_classes
from builder.planning.repeated_models import entries_by_model
from builder.planning.tensorflow_model import (
    TensorFlowModel,
    read_tensorflow_model,
    tensorflow_format,
)
from builder.planning.unsupported import unsupported
from builder.recipe.schema import ModelEntry, Recipe
from builder.support.errors import InputError, raise_together

_KEYS_FOR_TFLITE = {"path", "test_data", "tolerance"}


def gather_models(
    recipe: Recipe, folder: Path
) -> tuple[tuple[Model, ...], tuple[TensorFlowModel, ...]]:
    """Return the .tflite models, and then those that must first be converted."""
    errors: list[InputError] = []
    bundled: dict[Path, ModelSummary] = {}
    entries = entries_by_model(_with_bundles_opened(recipe.models, bundled, errors))
    short_names = {path: _short_name(path, bundled.get(path)) for path, _ in entries}
    name_counts = Counter(short_names[path] for path, _ in entries)
    models: list[Model] = []
    tensorflow_models: list[TensorFlowModel] = []
    checked_arrays: CheckedArrays = set()
    for path, entry in entries:
        try:
            if tensorflow_format(path):
                tensorflow_models.append(read_tensorflow_model(path, entry))
                continue
            summary = bundled.get(path) or read_model(path)
            errors += _misplaced_keys(path, entry)
            errors += unsupported(summary, recipe.runtime, recipe.source)
            test_data = None
            if entry.test_data:
                test_data = read_test_data(entry.test_data, summary, checked_arrays)
            name = short_names[path]
            if name_counts[name] > 1:
                name = Path(os.path.relpath(path, folder)).as_posix()
            models.append(Model(name, summary, test_data, entry.tolerance))
        except InputError as error:
            errors.append(error)
    raise_together(errors)
    return tuple(models), tuple(
        with_usable_classes(list(_with_unique_stems(tensorflow_models, models)))
    )


def _with_bundles_opened(
    entries: Sequence[ModelEntry], bundled: dict[Path, ModelSummary], errors: list[InputError]
) -> list[ModelEntry]:
    """Put each bundle's models in its place, as if a pattern had matched them.

    Their summaries are added to `bundled`, and each damaged bundle is added to `errors`.
    """
    reader = BundleReader()
    errors_by_text: dict[str, InputError] = {}

    def paths_at(path: Path) -> list[Path]:
        try:
            models = {model.path: model for model in reader.models_at(path)}
        except InputError as error:
            errors_by_text[str(error)] = error
            return []
        bundled.update(models)
        return list(models) or [path]

    opened = []
    for entry in entries:
        paths = tuple(found for path in entry.path for found in paths_at(path))
        opened.append(entry.model_copy(update={"path": paths}))
    errors += errors_by_text.values()
    return opened


def _short_name(path: Path, bundled: ModelSummary | None) -> str:
    """A model in a bundle is named with its bundle, as in hand.task/detector.tflite."""
    member = bundled.member if bundled else None
    return "/".join(path.parts[-len(Path(member.name).parts) - 1 :]) if member else path.name


def _misplaced_keys(path: Path, entry: ModelEntry) -> Iterator[InputError]:
    for name, field in ModelEntry.model_fields.items():
        if name not in _KEYS_FOR_TFLITE and getattr(entry, name) != field.default:
            yield InputError(
                f"{path}: `{field.alias or name}` is for TensorFlow models, not .tflite files.",
                "Remove it, or name the model that this file was converted from.",
            )


def _with_unique_stems(
    tensorflow_models: Sequence[TensorFlowModel], tflite_models: Sequence[Model]
) -> Iterator[TensorFlowModel]:
    """Each is converted to STEM.tflite, which must be free even on a disk that ignores case."""
    taken = {model.name.lower() for model in tflite_models}
    for model in tensorflow_models:
        stem = model.stem
        number = 1
        while f"{stem}.tflite".lower() in taken:
            number += 1
            stem = f"{model.stem}_{number}"
        taken.add(f"{stem}.tflite".lower())
        yield replace(model, stem=stem)
