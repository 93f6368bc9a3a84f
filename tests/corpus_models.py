"""Finds the models that tests/corpus runs, and writes recipes for them."""

import json
import os
from pathlib import Path

from helpers import ROOT, write_recipe

# These are made absolute at once, because each test works in a folder of its own.
CORPUS = Path(os.environ.get("CORPUS") or ROOT / "build/corpus").absolute()
MORE_FOLDERS = [
    Path(folder).absolute()
    for folder in os.environ.get("MORE_MODELS", "").split(os.pathsep)
    if folder
]


def models_in(folders):
    return [path for folder in folders for path in sorted(folder.glob("*.tflite"))]


MODELS = models_in([CORPUS, *MORE_FOLDERS])


def data_beside(model):
    """Return the model's test_data, or None."""
    path = model.with_suffix(".npz")
    return path if path.exists() else None


def recipe_for(models, artifacts, *, name, runtime="{}"):
    entries = []
    for model in models:
        entry = {"path": str(model)}
        if test_data := data_beside(model):
            entry["test_data"] = str(test_data)
        entries.append(entry)
    return write_recipe(
        f"runtime: {runtime}",
        models=json.dumps(entries, ensure_ascii=False),
        artifacts="\n  ".join(artifacts),
        name=name,
    )
