"""A model that several entries name gets all their options, and loses none."""

from pathlib import Path

import numpy as np
import pytest

from builder.workflows.plan import plan_recipe
from helpers import one_op_model, write_recipe


@pytest.fixture(autouse=True)
def _models(project):
    one_op_model("m.tflite", "NEG")
    Path("link.tflite").symlink_to("m.tflite")
    Path("g.pb").write_bytes(b"graph")
    Path("saved").mkdir()
    Path("saved/saved_model.pb").write_bytes(b"graph")
    for name in ("a.npz", "b.npz"):
        np.savez(name, x=np.zeros((1, 4)), y=np.zeros((1, 4)))


def recipe_of(*entries):
    return write_recipe(models="[" + ", ".join(f"{{path: {entry}}}" for entry in entries) + "]")


@pytest.mark.parametrize("other_path", ["m.tflite", "m*.tflite", "link.tflite"])
@pytest.mark.parametrize("order", [1, -1])
def test_options_that_do_not_clash_are_merged(other_path, order):
    entries = ["m.tflite, test_data: a.npz", f"{other_path}, tolerance: 0.25", other_path]
    [model] = plan_recipe(recipe_of(*entries[::order])).runtime.models
    assert (model.test_data.path, model.tolerance) == (Path("a.npz"), 0.25)


def test_one_value_may_be_given_twice_in_other_words():
    Path("same.npz").symlink_to("a.npz")
    entries = [
        "m.tflite, test_data: a.npz, tolerance: 0.5",
        "m.tflite, test_data: same.npz, tolerance: .50",
    ]
    assert len(plan_recipe(recipe_of(*entries)).runtime.models) == 1


@pytest.mark.parametrize(
    ("key", "first", "second"), [("tolerance", "0.1", "0.2"), ("test_data", "a.npz", "b.npz")]
)
@pytest.mark.parametrize(
    ("path", "written", "matched"),
    [("m.tflite", "l*.tflite", "link.tflite"), ("g.pb", "g.*", "g.pb")],
)
def test_a_clash_is_refused_with_both_its_places(cli, path, written, matched, key, first, second):
    recipe = recipe_of(f"{path}, {key}: {first}", "chime.tflite", f"{written}, {key}: {second}")
    result = cli("plan", recipe)
    assert result.code == 2
    assert (
        f"`{key}`: {first} in models[0] ({path}), and {second} in models[2] ({matched})"
        in result.err
    )


@pytest.mark.parametrize(
    ("path", "other_path"), [("g.pb", "g.*"), ("saved", "saved/saved_model.pb")]
)
def test_a_tensorflow_model_is_merged_only_with_one_that_is_converted_alike(path, other_path):
    recipe = recipe_of(
        f"{path}, test_data: a.npz",
        f"{path}, quantize: float16, tolerance: 0.5",
        f"{other_path}, quantize: none, tolerance: 0.25",
    )
    options = [model.options for model in plan_recipe(recipe).tensorflow_models]
    assert [(each.quantize, each.test_data, each.tolerance) for each in options] == [
        ("none", Path("a.npz"), 0.25),
        ("float16", None, 0.5),
    ]


def test_a_later_entry_does_not_hide_a_misplaced_key(cli):
    result = cli("plan", recipe_of("m.tflite, quantize: float16", "m.tflite, tolerance: 0.1"))
    assert (result.code, "is for TensorFlow models" in result.err) == (2, True)
