"""What is settled about TensorFlow models on the host, before any image is built."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.recipe.transforms import order_warnings, parse_transforms
from builder.workflows.plan import plan_recipe
from helpers import write_recipe
from stages import resolved


@pytest.fixture(autouse=True)
def _models(project):
    Path("graph.pb").write_bytes(b"\n\x01x")
    with zipfile.ZipFile("my net.keras", "w") as archive:
        archive.writestr("config.json", "{}")


@pytest.mark.parametrize(
    "written",
    [
        "[remove_nodes(op=Identity, op=CheckNumerics), fold_constants]",
        "['remove_nodes(op=Identity,op=CheckNumerics)', 'Fold_Constants()']",
        "'remove_nodes( op = Identity, op=CheckNumerics ) \\ fold_constants'",
    ],
)
def test_transforms_as_people_write_them(written):
    plan = plan_recipe(write_recipe(models=f"{{path: graph.pb, transforms: {written}}}"))
    assert plan.tensorflow_models[0].options.transforms == (
        "remove_nodes(op=Identity, op=CheckNumerics)",
        "fold_constants",
    )


@given(st.lists(st.sampled_from(["remove_nodes", "fold_constants", "op=A", *'() ,"=\n'])))
def test_what_parses_parses_again_to_the_same(words):
    steps = None
    with suppress(ValueError):
        steps = parse_transforms("".join(words))
    assert steps is None or parse_transforms(" ".join(steps)) == steps


@pytest.mark.parametrize(
    ("steps", "warnings"),
    [
        ("fold_constants fold_batch_norms fold_constants quantize_weights", 0),
        ("fold_batch_norms fold_constants", 1),
        ("fold_constants quantize_weights fold_old_batch_norms", 1),
        ("fold_constants quantize_weights fold_constants", 1),
    ],
)
def test_a_wrong_order_is_reported(steps, warnings):
    assert len(list(order_warnings(steps.split()))) == warnings


@pytest.mark.parametrize(
    ("model", "artifact", "message"),
    [
        ("{path: graph.pb, transforms: fold_constant}", "wheel", "Did you mean fold_constants?"),
        ("{path: graph.pb, transforms: 'round_weights(steps=4)'}", "wheel", "no argument 'steps'"),
        ("{path: graph.pb, quantize: int8}", "wheel", "needs `calibration`"),
        ("{path: graph.pb, calibration: nan.npz}", "wheel", "x holds NaN"),
        ("{path: graph.pb, calibration: chime.tflite}", "wheel", "not an .npz file"),
        ("{path: graph.pb, class: 'A{}; int b'}", "aot", "not the name of a C++ class"),
        ("{path: graph.pb, shapes: {x: [1, a]}}", "aot", "not a shape"),
        ("[{path: graph.pb, class: A}, {path: my net.keras, class: A}]", "aot", "the class A"),
        ("{path: chime.tflite, quantize: dynamic}", "wheel", "`quantize` is for TensorFlow models"),
        ("chime.tflite", "aot", "only .tflite files"),
        ("cut.keras", "wheel", "truncated or corrupt"),
    ],
)
def test_refused_with_no_engine(cli, model, artifact, message):
    np.savez("nan.npz", x=[[np.nan]])
    Path("cut.keras").write_bytes(Path("my net.keras").read_bytes()[:-9])
    result = cli("build", write_recipe(models=model, artifacts=artifact))
    assert result.code == 2
    assert message in result.err


def test_one_model_can_be_converted_in_two_ways():
    recipe = write_recipe(models="[my net.keras, {path: my net.keras, quantize: dynamic}]")
    assert [(model.stem, model.cpp_class) for model in plan_recipe(recipe).tensorflow_models] == [
        ("my_net", "MyNet"),
        ("my_net_dynamic", "MyNetDynamic"),
    ]


def test_the_fingerprint_follows_a_model_and_its_options():
    def fingerprint(options=""):
        recipe = write_recipe(models=f"{{path: graph.pb, {options}}}")
        return resolved(recipe).fingerprint("wheel")

    original = fingerprint()
    assert fingerprint("quantize: float16") != original == fingerprint()
    Path("graph.pb").write_bytes(b"\n\x01y")
    assert fingerprint() != original
