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


def is_only_drift(model, checks):
    """Tell whether nothing failed but the outputs of a model that is known to magnify rounding.

    The corpus also holds such a model cut apart, and that copy's outputs must be right.
    """
    failed = [check for check in checks if check.status != "passed"]
    differ = all(check.name.startswith("outputs") and check.status == "failed" for check in failed)
    return bool(failed) and differ and model.with_stem(f"{model.stem}_cut") in MODELS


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
