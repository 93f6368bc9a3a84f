"""Reads every model that a recipe names, and gives each a name of its own."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from builder.models.model import Model
from builder.models.reader import read_model
from builder.models.test_data import CheckedArrays, read_test_data
from builder.planning.cpp_names import with_usable_classes
from builder.planning.repeated_models import entries_by_model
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
    """Return the .tflite models, and then those that must first be converted."""
    entries = entries_by_model(recipe.models)
    file_name_counts = Counter(path.name for path, _ in entries)
    models: list[Model] = []
    tensorflow_models: list[TensorFlowModel] = []
    errors: list[InputError] = []
    checked_arrays: CheckedArrays = set()
    for path, entry in entries:
        try:
            if tensorflow_format(path):
                tensorflow_models.append(read_tensorflow_model(path, entry))
                continue
            summary = read_model(path)
            errors += _misplaced_keys(path, entry)
            errors += unsupported(summary, recipe.runtime, own_tree=recipe.source.is_own)
            test_data = None
            if entry.test_data:
                test_data = read_test_data(entry.test_data, summary, checked_arrays)
            name = path.name
            if file_name_counts[name] > 1:
                name = Path(os.path.relpath(path, folder)).as_posix()
            models.append(Model(name, summary, test_data, entry.tolerance))
        except InputError as error:
            errors.append(error)
    raise_together(errors)
    return tuple(models), tuple(
        with_usable_classes(list(_with_unique_stems(tensorflow_models, models)))
    )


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
