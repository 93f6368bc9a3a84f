"""The aarch64 Python extension for any one model is small."""

from pathlib import Path

import pytest

from builder.support.progress import Progress
from builder.workflows.build import Builder
from builder.workflows.build_options import BuildOptions
from builder.workflows.plan import plan_recipe
from corpus_models import MODELS, recipe_for

pytestmark = pytest.mark.usefixtures("project", "image")

LIMIT_BYTES = 1_600_000


@pytest.fixture(scope="module")
def sizes_by_selection():
    """A selection is all that decides what is compiled, so models that share one share a build."""
    return {}


@pytest.fixture(autouse=True)
def _no_proof(monkeypatch):
    """Running a model under qemu costs more than the build, and test_proofs.py does that."""
    monkeypatch.setattr("builder.workflows.build._prove", lambda *_: None)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.stem)
def test_the_extension_is_under_the_limit(model, sizes_by_selection, engine):
    recipe = recipe_for([model], ["wheel: {archs: aarch64, python: 3.11}"], name="size")
    plan = plan_recipe(recipe)
    selection = repr(plan.runtime.selection)
    if selection not in sizes_by_selection:
        (result,) = Builder(BuildOptions(), lambda: engine, Progress()).build_all(
            [plan], Path("dist")
        )
        (extension,) = result.manifest.artifacts[0].sizes
        sizes_by_selection[selection] = extension.bytes

    print(f"The extension for {model.name} has {sizes_by_selection[selection]:,} bytes")
    assert sizes_by_selection[selection] < LIMIT_BYTES
