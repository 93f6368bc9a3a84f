"""Converts, transforms and compiles models with the real TensorFlow, in its container."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
import tflite

from helpers import DATA, build, checks_of, run, write_recipe
from sboms import Sbom
from tensorflow_image import make_models

PIPELINE = """
    add_default_attributes strip_unused_nodes(type=float, shape="1,12,12,3")
    remove_nodes(op=Identity, op=CheckNumerics) fold_constants(ignore_errors=true)
    fold_batch_norms fold_old_batch_norms round_weights(num_steps=256) quantize_weights
    quantize_nodes merge_duplicate_nodes remove_device obfuscate_names sort_by_execution_order
"""
MATMUL_CONFIG = """
feed { id { node_name: "x_hold" } shape { dim { size: 2 } dim { size: 3 } } }
feed { id { node_name: "y_hold" } shape { dim { size: 3 } dim { size: 2 } } }
fetch { id { node_name: "x_y_prod" } }
"""
MATMUL_PROGRAM = """
#include <cstdio>
#include <numeric>
#include "compiled_aot.h"
int main() {
  TwoInputs in_order;
  if (in_order.arg0_data() != in_order.arg_zeta_data()) return 1;

  foo::bar::MatMulComp matmul;
  std::iota(matmul.arg0_data(), matmul.arg0_data() + 6, 1);
  std::iota(matmul.arg1_data(), matmul.arg1_data() + 6, 7);
  return !matmul.Run() || !std::printf("%g %g", matmul.result0(0, 0), matmul.result0(1, 0));
}
"""


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def scales_of_dense_layers(path):
    """Count the scales in the weights of each dense layer."""
    model = tflite.Model.GetRootAs(path.read_bytes())
    graph = model.Subgraphs(0)
    return [
        graph.Tensors(node.Inputs(1)).Quantization().ScaleLength()
        for node in map(graph.Operators, range(graph.OperatorsLength()))
        if model.OperatorCodes(node.OpcodeIndex()).BuiltinCode()
        == tflite.BuiltinOperator.FULLY_CONNECTED
    ]


@pytest.fixture(scope="module")
def models(tmp_path_factory, engine):
    """Return a folder with the models that data/tensorflow_models.py makes."""
    folder = make_models(engine, DATA / "tensorflow_models.py", tmp_path_factory.mktemp("models"))
    (folder / "matmul.pbtxt").write_text(MATMUL_CONFIG)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(project, models, image):
    shutil.copytree(models, project, dirs_exist_ok=True)


@pytest.fixture(scope="module")
def compiled(models, image):
    """Return the manifest of one AOT build, which several tests share because it is slow."""
    (models / "compiled.yaml").write_text(
        """
        name: compiled
        models:
          - {path: matmul.pb, config: matmul.pbtxt, class: foo::bar::MatMulComp}
          - {path: batch_norms.pb, outputs: y, transforms: quantize_weights}
          - {path: classifier.keras, quantize: dynamic, tolerance: 0.02}
          - every_call.pb
          - two_inputs.keras
        artifacts: {aot: {archs: [aarch64, x86_64], compare: false}}
        """
    )
    return build(models / "compiled.yaml", "--out", models / "dist")


def test_aot_matches_tensorflow_on_both_architectures(compiled):
    statuses = [check["status"] for check in checks_of(compiled, "outputs of")]
    # Five models run on two architectures, each with a new and an old processor.
    assert statuses == ["passed"] * 5 * 2 * 2


def test_the_sbom_of_an_aot_library_has_its_models_and_no_interpreter(compiled):
    held = Sbom.in_folder(compiled["folder"]).held_by("aarch64.tar.gz")
    models = {conversion["name"] for conversion in compiled["conversions"]}
    assert held.keys() == {"xla", "tflite-builder", "eigen", "libstdc++"} | models


def test_quantised_weights_stay_small_under_aot_and_their_cost_is_reported(compiled):
    classes = {sizes["cpp_class"]: sizes for sizes in compiled["artifacts"][0]["classes"]}
    for model in (classes["BatchNorms"], classes["ClassifierDynamic"]):
        assert model["constants_bytes"] < model["weights_bytes"] / 2
        assert model["scratch_bytes"] > model["float_scratch_bytes"]


@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
def test_a_project_multiplies_with_the_aot_library(compiled, tool):
    (for_this_machine,) = Path(compiled["folder"]).glob(f"*{os.uname().machine}.tar.gz")
    with tarfile.open(for_this_machine) as tar:
        tar.extractall("sdk", filter="data")
    Path("main.cc").write_text(MATMUL_PROGRAM)
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\n"
        "find_package(compiled_aot CONFIG REQUIRED)\nadd_executable(app main.cc)\n"
        "target_link_libraries(app compiled_aot::compiled_aot)\n"
    )
    flags = "$(PKG_CONFIG_PATH=sdk/lib/pkgconfig pkg-config --cflags --libs compiled_aot)"
    script = {
        "cmake": "cmake -DCMAKE_PREFIX_PATH=$PWD/sdk . >&2 && cmake --build . >&2",
        "pkg-config": f"c++ -Wall -Werror main.cc -o app {flags}",
    }[tool]
    assert subprocess.check_output(f"{script} && ./app", shell=True, text=True) == "58 139"


def test_one_recipe_takes_keras_to_a_verified_int8_model_and_a_wheel():
    def int8_classifier(tolerance):
        options = f"quantize: int8, calibration: images.npz, tolerance: {tolerance}"
        return f"{{path: classifier.keras, {options}}}"

    models = f"[{int8_classifier(tolerance=0.1)}, {{path: pair, signature: encode}}]"
    artifacts = "{wheel: {python: 3.11}, aot: {}}"
    manifest = build(write_recipe(models=models, artifacts=artifacts))
    assert {check["status"] for check in checks_of(manifest)} == {"passed"}
    wheel, aot = manifest["artifacts"]
    assert wheel["archs"] == ["linux-aarch64"]

    paths = [Path(manifest["folder"], made["path"]) for made in manifest["conversions"]]
    int8, pair = run_json("inspect", *paths)["models"]
    assert "CONV_2D" in [op["name"] for op in int8["ops"]]
    assert all("int8" in op["types"] for op in int8["ops"])
    assert scales_of_dense_layers(paths[0]) == [64]
    assert [signature["key"] for signature in pair["signatures"]] == ["encode"]

    assert [sizes["cpp_class"] for sizes in aot["classes"]] == ["ClassifierInt8", "Pair"]
    for sizes in aot["classes"]:
        assert sizes["runtime_bytes"] + sizes["tflite_bytes"] > sizes["program_bytes"]

    too_strict = write_recipe(models=int8_classifier(tolerance=0.0001), artifacts=artifacts)
    refused = run("build", too_strict, expect=5)
    assert "over its tolerance" in refused.stderr
    assert "Converting" not in refused.stderr  # The conversion came from the cache.


def test_the_whole_pipeline_folds_the_batch_norms():
    flags = ("--in_graph=batch_norms.pb", "--out_graph=out.pb", "--inputs=x", "--outputs=y")
    result = run_json("transform", *flags, f"--transforms={PIPELINE}")
    steps = {step["transform"].partition("(")[0]: step for step in result["steps"]}
    assert len(steps) == 14  # The original has a row, and so has each of 13 transforms.
    folds = ("original", "fold_batch_norms", "fold_old_batch_norms")
    assert [steps[name]["batch_norms"] for name in folds] == [2, 1, 0]
    assert steps["fold_old_batch_norms"]["error"] < 1e-5 < steps["quantize_weights"]["error"] < 0.05
    assert Path("out.pb").stat().st_size < Path("batch_norms.pb").stat().st_size / 2
    assert "remove_device changed nothing" in result["warnings"]


def test_inspect_finds_the_ports_and_ops_of_a_graph():
    (graph,) = run_json("inspect", "batch_norms.pb")["models"]
    assert list(graph) == ["path", "bytes", "format", "signatures"]
    (signature,) = graph["signatures"]
    assert signature["inputs"] == [
        {"name": "x", "tensor": "x:0", "type": "float32", "shape": [1, 12, 12, 3]}
    ]
    assert [port["name"] for port in signature["outputs"]] == ["loss", "y"]
    assert signature["ops"]["Conv2D"] == 2
    assert signature["batch_norms"] == 2


def test_bench_times_a_graph_in_tensorflow():
    (timing,) = run_json("bench", "batch_norms.pb", "--seconds=0")["tensorflow"]
    assert list(timing) == ["model", "signature", "runs", "median_ms", "p90_ms", "slowest_ops"]
    assert 0 < timing["median_ms"] <= timing["p90_ms"]
    assert any("Conv2D" in op for op in timing["slowest_ops"])


@pytest.mark.parametrize(
    ("model", "artifact", "cause"),
    [
        ("unsigned", "wheel", "it has no signatures"),
        ("dynamic.pb", "aot", "the dynamic shape [-1, 3]"),
        ("unsupported.pb", "wheel", "it needs FlexAsString for strings"),
        ("unsupported.pb", "aot", "AsString"),
        ("{path: classifier.keras, calibration: wrong.npz}", "wheel", "has shape [5, 3]"),
        ("corrupt.pb", "wheel", "it is corrupt"),
    ],
)
def test_bad_models_exit_2_with_the_cause(model, artifact, cause):
    np.savez("wrong.npz", image=np.zeros((5, 3)))
    Path("corrupt.pb").write_bytes(Path("batch_norms.pb").read_bytes()[:999])
    message = run("build", write_recipe(models=model, artifacts=artifact), expect=2).stderr
    assert cause in message
    # One line gives the cause and one the remedy, with nothing of TensorFlow's stack trace.
    assert len(message.partition("error: ")[2].splitlines()) == 2
