"""Real jars and C libraries are built here, and used as their users would."""

import json
import os
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

from builder.artifacts.packing import zip_bytes
from builder.compile.job import classes_of
from builder.support.progress import Progress
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import read_archive
from builder.verify.proof.native_runners import java_runners
from builder.verify.proof.prover import Prover
from fake_artifacts import write_files
from helpers import EXAMPLES, build, checks_of, one_op_model, run, write_recipe
from model_writer import Graph, Tensor, write_model, write_model_then_weights
from port_models import NUMBERS_THAT_JAVA_LACKS, passing_model
from real_models import download_wheel
from sboms import ALWAYS_LINKED, PYTHON_HEADERS, XNNPACK_AND_ITS_PARTS, Sbom
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project", "image")

BOTH_ARCHS = "{archs: [aarch64, x86_64]}"
RECIPE = f"""
name: both
models: ['{EXAMPLES}/models/*.tflite']
artifacts: {{jar: {BOTH_ARCHS}, c_library: {BOTH_ARCHS}}}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, image):
    folder = tmp_path_factory.mktemp("both")
    (folder / "both.yaml").write_text(RECIPE)
    return build(folder / "both.yaml", "--out", folder)


def path_of(manifest, pattern):
    return next(Path(manifest["folder"]).glob(pattern))


def digests_of(manifest):
    return sorted(artifact["sha256"] for artifact in manifest["artifacts"])


def test_java_and_c_programs_match_the_reference_on_both_architectures(built):
    assert {check["status"] for check in checks_of(built)} == {"passed"}
    # Three models run in two languages on two architectures, each with a new and an old processor.
    assert len(checks_of(built, "outputs of")) == 3 * 2 * 2 * 2
    assert all(check["xnnpack"] for check in checks_of(built, "runs"))


def test_the_sbom_tells_the_languages_and_architectures_apart(built):
    sbom = Sbom.in_folder(built["folder"])
    suffixes = (".jar", "aarch64.tar.gz", "x86_64.tar.gz")
    jar, arm, intel = (set(sbom.held_by(suffix)) for suffix in suffixes)
    assert arm & intel >= ALWAYS_LINKED | XNNPACK_AND_ITS_PARTS
    assert "neon2sse" in intel - arm
    assert jar == arm | intel | {"openjdk"}
    assert not jar & (PYTHON_HEADERS | {"fft2d"})
    assert {sbom.composition_of(suffix) for suffix in suffixes} == {"complete"}


@pytest.mark.parametrize("artifact", ["*.jar", "*-c-linux-aarch64.tar.gz"])
def test_c_carries_the_types_that_java_skips(built, artifact):
    models = [f"--model={passing_model(name)}" for name in NUMBERS_THAT_JAVA_LACKS]
    checks = json.loads(run("verify", path_of(built, artifact), "--json", *models).stdout)["checks"]
    outputs = [check for check in checks if check["name"].startswith("outputs of")]
    assert len(outputs) >= len(models)
    for check in outputs:
        if artifact == "*.jar":
            assert "the Java API cannot carry" in check["reason"]
        # The reference cannot set an int2 input.
        elif "int2.tflite" not in check["name"]:
            assert check["status"] == "passed"


@pytest.mark.parametrize("artifact", ["*.jar", "*-c-linux-aarch64.tar.gz"])
def test_weights_may_lie_after_the_flatbuffer(built, artifact):
    graph = Graph()
    inputs = [graph.input(Tensor("x", (2, 4))), graph.constant(np.full((2, 4), 3, np.float32))]
    graph.op("ADD", inputs, Tensor("y", (2, 4)), AddOptions={})
    Path("large.tflite").write_bytes(write_model_then_weights([graph]))
    report = run("verify", path_of(built, artifact), "--json", "--model=large.tflite")
    checks = json.loads(report.stdout)["checks"]
    assert {each["status"] for each in checks if each["name"].startswith("outputs")} == {"passed"}


def test_only_keeps_the_other_artifacts(built):
    out = Path(built["folder"]).parents[1]
    path_of(built, "*.jar").unlink()
    again = build(out / "both.yaml", "--out", out, "--only", "jar")
    assert again["rebuilt"]
    assert digests_of(again) == digests_of(built)


def test_the_aars_classes_run_on_a_jvm_against_the_linux_library(built, engine, image):
    jar = read_archive(path_of(built, "*.jar"), "")
    library = jar["org/tensorflow/lite/native/linux-x86_64/libtensorflowlite_jni.so"]
    aar_build = prepared(write_recipe(artifacts="aar: {archs: x86_64}"))
    (binary,) = binaries_of(aar_build, "aar")
    classes = zip_bytes({name: data for name, data in jar.items() if name.endswith(".class")})
    write_files("built", {classes_of("jni"): classes, binary.path: library, binary.symbols: b""})
    (aar,) = packages_of(aar_build, "aar", "built")

    aar_classes = read_archive(aar.content, aar.name)["classes.jar"]
    runner = java_runners(aar_classes, PLATFORMS["linux-x86_64"], engine.facts.arch, library)[0]
    models = aar_build.runtime.models
    runs = Prover(engine, image, Progress()).run(models, [runner])
    checks = runs.checks(models, runs.outcomes[0], "")
    assert [check.status for check in checks] == ["passed", "passed"]


def test_strings_and_resized_inputs_through_every_interface():
    graph = Graph("pass")
    words = graph.input(Tensor("words", (2, 2), "string"))
    new_shape = graph.constant(np.array([4], np.int32))
    graph.op("RESHAPE", [words, new_shape], Tensor("row", (4,), "string"))
    Path("words.tflite").write_bytes(write_model([graph]))

    graph = Graph("squash")
    graph.op("TANH", [graph.input(Tensor("x", (-1, 2)))], Tensor("y", (-1, 2)))
    Path("batch.tflite").write_bytes(write_model([graph]))
    batch = np.arange(6).reshape(3, 2)
    np.savez("batch.npz", x=batch, y=np.tanh(batch))

    manifest = build(
        write_recipe(
            models="[words.tflite, {path: batch.tflite, test_data: batch.npz}]",
            artifacts="{wheel: {python: 3.11}, jar: {}, c_library: {}}",
        )
    )
    assert [check["status"] for check in checks_of(manifest, "outputs of")] == ["passed"] * 14


@pytest.mark.parametrize("pattern", ["*.jar", "*aarch64.tar.gz"])
def test_check_predicts_what_verify_finds(built, pattern):
    artifact = path_of(built, pattern)
    other = one_op_model("other.tflite", "FLOOR")
    run("check", artifact, "chime.tflite")
    assert "the op FLOOR" in run("check", artifact, other, expect=5).stdout
    report = run(
        "verify", artifact, "--model", "chime.tflite", "--model", other, "--json", expect=5
    )
    failed = [check for check in json.loads(report.stdout)["checks"] if check["status"] == "failed"]
    assert failed
    for check in failed:
        assert check["name"].startswith("runs other")
        assert "refused it" in check["reason"]


@pytest.mark.parametrize("tool", ["cmake", "pkg-config"])
def test_a_project_finds_the_c_library(built, tool):
    with tarfile.open(path_of(built, f"*{os.uname().machine}.tar.gz")) as archive:
        archive.extractall("sdk", filter="data")
    Path("main.c").write_text(
        '#include <stdio.h>\n#include "tensorflow/lite/c/c_api.h"\n'
        "int main(void) { puts(TfLiteVersion()); }\n"
    )
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
        "find_package(tensorflowlite_c CONFIG REQUIRED)\nadd_executable(app main.c)\n"
        "target_link_libraries(app tensorflow::tensorflowlite_c)\n"
    )
    script = {
        "cmake": "cmake -DCMAKE_PREFIX_PATH=$PWD/sdk . >&2 && cmake --build . >&2",
        "pkg-config": (
            "export PKG_CONFIG_PATH=sdk/lib/pkgconfig"
            " && cc main.c -o app $(pkg-config --cflags --libs tensorflowlite_c)"
        ),
    }[tool]
    output = subprocess.check_output(
        f"{script} && LD_LIBRARY_PATH=sdk/lib ./app", shell=True, text=True
    )
    assert output == "2.14.1\n"


def test_stock_wheels_from_pypi():
    def tag_check(version, python, expect):
        wheel = download_wheel(f"tflite-runtime=={version}", Path.cwd(), "aarch64", python)
        checks = json.loads(run("verify", wheel, "--json", expect=expect).stdout)["checks"]
        return wheel, next(check for check in checks if check["name"] == "manylinux tag")

    _, check = tag_check("2.12.0", python="3.9", expect=5)
    assert "GLIBC_2.34, which manylinux2014_aarch64 does not promise" in check["reason"]
    wheel, check = tag_check("2.14.0", python="3.11", expect=0)
    assert check["status"] == "passed"

    # It was compiled against NumPy 1, and only running a model shows what that means.
    report = json.loads(run("verify", wheel, "--model", "chime.tflite", "--json", expect=5).stdout)
    runs = [check["status"] for check in report["checks"] if check["name"].startswith("runs")]
    assert runs == ["passed", "failed", "passed"]
