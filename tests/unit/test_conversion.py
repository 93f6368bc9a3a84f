"""What is settled about TensorFlow models on the host, before any image is built."""

import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.guest.tensorflow_messages import PrepareFindings, TransformStep
from builder.prepare.conversion.accuracy import check_accuracy
from builder.prepare.conversion.transform_steps import transform_warnings
from builder.prepare.prepared_build import prepare_build
from builder.prepare.sources.tree import Tree
from builder.recipe.transforms import order_warnings, parse_transforms
from builder.support.errors import CheckError
from builder.workflows.plan import plan_recipe
from helpers import write_recipe
from stages import resolved


@pytest.fixture(autouse=True)
def _models(project):
    """These pass the checks that need no TensorFlow, and are never loaded."""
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


# Each transform here has the arguments that it may be given. remove_nodes must have at least one.
ARGUMENTS = {
    "remove_device": [],
    "remove_nodes": ["op=Identity", "op=CheckNumerics"],
    "round_weights": ["num_steps=256", "ignore_errors=true"],
    "strip_unused_nodes": ["type=float", 'shape="1,12, 3"', 'name="a(b)=c"'],
}


@st.composite
def steps_in_any_spelling(draw):
    """Return a step in its one spelling, and as someone might have typed it."""
    name = draw(st.sampled_from(sorted(ARGUMENTS)))
    typed_name = draw(st.sampled_from([name, name.upper(), name.title()]))
    if not ARGUMENTS[name]:
        return name, typed_name + draw(st.sampled_from(["", "()", " ( )"]))

    arguments = draw(st.lists(st.sampled_from(ARGUMENTS[name]), min_size=1, max_size=3))
    gap = draw(st.sampled_from(["", " ", "\n  "]))
    spaced = [gap + argument.replace("=", f"{gap}={gap}", 1) + gap for argument in arguments]
    return f"{name}({', '.join(arguments)})", f"{typed_name}{gap}({','.join(spaced)})"


@given(
    steps=st.lists(steps_in_any_spelling(), min_size=1, max_size=5),
    separator=st.sampled_from([" ", ",", ", ", "\n", " \\\n  "]),
)
def test_every_spelling_parses_to_one_that_parses_to_itself(steps, separator):
    expected = tuple(canonical for canonical, _ in steps)
    assert parse_transforms(separator.join(typed for _, typed in steps)) == expected
    assert parse_transforms(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fold_constants(", "cannot read '('"),
        ("fold_constants; remove_device", "cannot read '; remove_device'"),
        ("strip_unused_nodes(shape=1,2)", "cannot read '2'"),
        ("remove_nodes(max_inputs=2)", "remove_nodes names no op"),
    ],
)
def test_no_part_of_a_list_of_transforms_is_skipped(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        parse_transforms(text)


def test_constants_may_be_folded_again_after_batch_norms():
    steps = ["fold_constants", "fold_batch_norms", "fold_constants", "quantize_weights"]
    assert list(order_warnings(steps)) == []


@pytest.mark.parametrize(
    ("steps", "earlier", "later"),
    [
        ("fold_batch_norms fold_constants", "fold_constants", "fold_batch_norms"),
        ("round_weights fold_batch_norms", "fold_batch_norms", "round_weights"),
        ("quantize_weights fold_old_batch_norms", "fold_old_batch_norms", "quantize_weights"),
        ("fold_constants quantize_weights fold_constants", "fold_constants", "quantize_weights"),
    ],
)
def test_a_wrong_order_is_reported(steps, earlier, later):
    (warning,) = order_warnings(steps.split())
    assert warning.startswith(f"wrong order: {earlier} should come before {later}, because ")


def step(transform, *, changed=True, batch_norms=0):
    return TransformStep(transform, "serving_default", changed, 9, 99, batch_norms, None, None)


def test_batch_norms_are_reported_only_when_a_fold_has_left_them():
    original = step("original", batch_norms=2)
    assert list(transform_warnings([], [original, step("remove_device", batch_norms=2)])) == []
    assert list(transform_warnings([], [original, step("fold_batch_norms")])) == []

    missed = step("fold_batch_norms", changed=False, batch_norms=2)
    unchanged, unfolded = transform_warnings([], [original, missed])
    assert unchanged == "fold_batch_norms changed nothing"
    assert unfolded.startswith("2 batch norms were not folded.")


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


@pytest.mark.parametrize(
    ("workspace", "tree", "per_channel"),
    [
        ("slim", Tree(), True),
        ("upstream", Tree(), False),
        ("upstream", Tree("2.9.3"), False),
        ("upstream", Tree("2.16.2"), False),
        ("upstream", Tree("2.17.0"), True),
    ],
)
def test_dense_layers_are_per_channel_wherever_the_runtime_can_run_them(
    workspace, tree, per_channel
):
    recipe = write_recipe(
        f"source: {{workspace: {workspace}}}", models="{path: graph.pb, quantize: dynamic}"
    )
    worker = Mock()
    worker.run_cached.return_value = PrepareFindings([], [], tflite_error=None, xla=None)
    build = replace(resolved(recipe), tree=tree)
    prepare_build(build, ["wheel"], worker, Path("scratch"), reuse=False)
    _title, _model, job, _out = worker.run_cached.call_args.args
    assert job.per_channel_dense is per_channel


def test_the_fingerprint_follows_a_model_and_its_options():
    def fingerprint(options=""):
        recipe = write_recipe(models=f"{{path: graph.pb, {options}}}")
        return resolved(recipe).fingerprint("wheel")

    original = fingerprint()
    assert fingerprint() == original
    assert fingerprint("quantize: float16") != original
    Path("graph.pb").write_bytes(b"\n\x01y")
    assert fingerprint() != original


def graph_with(options):
    recipe = write_recipe(models=f"{{path: graph.pb, {options}}}")
    return plan_recipe(recipe).tensorflow_models[0]


@pytest.mark.parametrize(
    ("options", "error", "status"),
    [
        ("quantize: none", 0.0009, "passed"),
        ("quantize: none", None, "skipped"),
        ("quantize: dynamic", 0.5, "skipped"),
        ("transforms: round_weights", 0.5, "skipped"),
        ("quantize: dynamic, tolerance: 0.02", 0.02, "passed"),
    ],
)
def test_an_error_is_judged_only_if_there_is_a_tolerance_for_it(options, error, status):
    assert check_accuracy(graph_with(options), "graph.tflite", error).status == status


@pytest.mark.parametrize(
    ("options", "error"),
    [("transforms: fold_constants", 0.0011), ("quantize: dynamic, tolerance: 0.02", 0.021)],
)
def test_an_error_over_the_tolerance_stops_the_build(options, error):
    with pytest.raises(CheckError, match="over its tolerance"):
        check_accuracy(graph_with(options), "graph.tflite", error)


def test_inspecting_a_tflite_file_does_not_import_the_docker_sdk():
    command = [sys.executable, "-X", "importtime", "-m", "builder", "inspect", "chime.tflite"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = [line.rpartition("|")[2].strip() for line in log.splitlines()]
    assert "builder.models.reader" in imported
    assert "docker" not in imported
