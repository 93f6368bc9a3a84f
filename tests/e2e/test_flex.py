"""Flex ops in the slim workspace, on the models that data/flex_models.py exports."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from builder.toolchain.runtime_tables import our_kernels
from flex_writer import flex_model
from helpers import DATA, build, checks_of, run, write_recipe
from tensorflow_image import make_models

EXPORTED = (
    *("functions", "windows", "unknown_maximum", "detections", "spectra"),
    *("lists", "sequences", "compiled"),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, engine, image):
    made = make_models(engine, DATA / "flex_models.py", tmp_path_factory.mktemp("flex"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made)
        yield made


@pytest.fixture(scope="module")
def built(folder):
    entries = [f"{{path: {name}.tflite, test_data: {name}.npz}}" for name in EXPORTED]
    models = f"[{', '.join(entries)}, free_batch.tflite, video.keras]"
    return build(write_recipe(models=models, artifacts="c_library: {archs: aarch64}"))


@pytest.fixture
def library(built):
    return Path(built["folder"], built["artifacts"][0]["path"])


def failure_of(library, model):
    checks = json.loads(run("verify", library, "--model", model, "--json", expect=5).stdout)
    return next(check["reason"] for check in checks["checks"] if check["status"] == "failed")


def test_every_check_passes_on_every_kernel_of_ours(built):
    assert built["workspace"] == "slim"
    assert [check for check in checks_of(built) if check["status"] != "passed"] == []
    assert {kernel.op for kernel in our_kernels() if "Flex" in kernel.op} <= set(built["ops"])


def test_each_node_is_proved_against_tensorflow(built):
    """A list cannot leave a model, so only the outputs of the whole model prove those nodes."""
    checks = checks_of(built, "outputs of Flex")
    assert all(check["detail"].startswith("match TensorFlow") for check in checks)
    proved = {re.search(r"Flex\w+", check["name"])[0] for check in checks}
    assert proved == {op for op in built["ops"] if "Flex" in op and "TensorList" not in op}


def test_a_keras_model_keeps_its_flex_op_and_its_accuracy(built):
    (conversion,) = built["conversions"]
    assert "no built-in op for MaxPool3D" in conversion["notes"][0]
    assert conversion["error"] < 1e-5
    assert checks_of(built, "outputs of video.tflite")[0]["detail"].startswith("match TensorFlow")


def test_int8_is_refused_for_a_model_that_keeps_flex_ops(folder):
    np.savez("clips.npz", np.ones((2, 4, 6, 6, 2), np.float32))
    models = "[{path: video.keras, quantize: int8, calibration: clips.npz}]"
    refusal = run("build", write_recipe(models=models, name="calibrated"), expect=2).stderr
    assert "cannot calibrate a model with Flex ops" in " ".join(refusal.split())


def test_compiled_code_refuses_another_shape_as_check_foretells(library):
    axis = [np.array(1, np.int32)]
    wider = flex_model("wider.tflite", "Cumprod", (2, 9), axis)
    assert "it has code for" in " ".join(run("check", library, wider, expect=5).stdout.split())
    assert "refused it: This op was compiled only for" in failure_of(library, wider)


def test_a_flex_op_that_was_not_selected_is_named(library):
    assert "custom op: FlexDigamma" in failure_of(library, flex_model("other.tflite", "Digamma"))


def test_a_resize_of_a_compiled_node_gets_a_clean_error(folder):
    rows = np.ones((3, 4), np.float32)
    np.savez("three_rows.npz", input_0=rows, output_0=rows)
    models = "[{path: free_batch.tflite, test_data: three_rows.npz}]"
    recipe = write_recipe(models=models, artifacts="c_library: {archs: aarch64}", name="resized")
    failure = " ".join(run("build", recipe, expect=5).stderr.split())
    assert "refused it: This op was compiled only for float32[1, 4], int32[] = 1." in failure


def test_an_output_that_xla_cannot_size_is_refused_without_an_engine(folder):
    recipe = write_recipe(models="sized_by_values.tflite", name="unsized")
    assert "FlexListDiff: the size of its output depends" in run("plan", recipe, expect=2).stderr
