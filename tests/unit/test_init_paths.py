"""`init` names each model as the user did, and the recipe finds that model again."""

import shutil
from pathlib import Path

import pytest
import yaml

from builder.workflows.plan import read_recipe


@pytest.fixture(autouse=True)
def _links(project):
    Path("store/v3/net").mkdir(parents=True)
    Path("store/v3/net/saved_model.pb").write_bytes(b"\x08\x01")
    Path("deep/recipes").mkdir(parents=True)
    shutil.copy("chime.tflite", "store/v3/m.tflite")
    targets = {
        "latest.tflite": "store/v3/m.tflite",
        "current": "store/v3",
        "saved": "store/v3/net",
        "recipes": "deep/recipes",
        "deep/project": "..",
    }
    for link, target in targets.items():
        Path(link).symlink_to(target)


@pytest.mark.parametrize(
    ("model", "out", "written"),
    [
        ("latest.tflite", "r.yaml", "latest.tflite"),
        ("current/m.tflite", "r.yaml", "current/m.tflite"),
        ("current/*.tflite", "r.yaml", "current/m.tflite"),
        ("latest.tflite", "recipes/r.yaml", "../../latest.tflite"),
        ("latest.tflite", "deep/project/r.yaml", "latest.tflite"),
        ("current/m.tflite", "current/r.yaml", "m.tflite"),
        ("recipes/../../latest.tflite", "r.yaml", "latest.tflite"),
        ("saved", "r.yaml", "saved"),
        ("saved/saved_model.pb", "r.yaml", "saved"),
        ("saved", "saved/r.yaml", "."),
    ],
)
def test_a_link_is_named_and_not_its_target(cli, model, out, written):
    assert cli("init", model, "--out", out).code == 0
    assert yaml.safe_load(Path(out).read_text())["models"] == [written]
    assert read_recipe(Path(out)).models[0].path == (Path(out).parent / written,)


@pytest.mark.parametrize("name", ["m[1].tflite", "m?.tflite", "*.tflite", "~root", " m1.tflite"])
def test_a_name_with_symbols_finds_only_its_own_file(cli, name):
    shutil.copy("chime.tflite", "m1.tflite")
    shutil.copy("chime.tflite", name)
    assert cli("init", name).code == 0
    assert read_recipe(Path("recipe.yaml")).models[0].path == (Path(name),)


@pytest.mark.parametrize("name", ["a\\b.tflite", "m.tflite "])
def test_a_name_that_a_recipe_would_misread_is_refused(cli, name):
    shutil.copy("chime.tflite", name)
    result = cli("init", name)
    assert (result.code, "cannot be written in a recipe" in result.err) == (2, True)
