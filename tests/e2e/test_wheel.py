"""Real wheels are built here, and used as their users would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from builder.artifacts.kinds import kind_named
from builder.containers.engine.container import ContainerSpec
from builder.support.digests import file_digest
from builder.support.progress import Progress
from builder.support.units import GIB, MIB
from builder.verify.audit.archive import read_archive
from builder.verify.proof.prover import Prover
from builder.verify.proof.runners import ProofSite
from builder.workflows.plan import plan_recipe
from helpers import DATA, EXAMPLES, ROOT, build, checks_of, one_op_model, run, write_recipe
from model_writer import Graph, Tensor, write_model
from sboms import ALWAYS_LINKED, PYTHON_HEADERS, XNNPACK_AND_ITS_PARTS, Sbom

pytestmark = pytest.mark.usefixtures("project", "image")


@pytest.fixture(scope="module")
def example(tmp_path_factory, image):
    """Build the example in a small laptop's limit. A new machine compiles it from nothing."""
    out = tmp_path_factory.mktemp("dist")
    return build(EXAMPLES / "doorbell.yaml", "--only", "wheel", "--out", out, "--memory", "1536m")


def first_runner(manifest, engine):
    wheel = Path(manifest["folder"], manifest["artifacts"][0]["path"])
    members = read_archive(wheel, wheel.name)
    return kind_named("wheel").runners(wheel, members, ProofSite(engine.facts.arch))[0]


def run_python(example, engine, image, program, files, setup=()):
    """Run the commands of `setup`, and then the program beside the installed wheel."""
    runner = first_runner(example, engine)
    python_on_target = runner.argv[: runner.argv.index("-m")]
    commands = [*runner.setup, *setup, [*python_on_target, "-c", program]]
    script = " && ".join(map(shlex.join, commands))
    spec = ContainerSpec(image, ["sh", "-c", script], GIB, environment=runner.environment)
    with engine.container(spec) as container:
        container.send({**runner.files, **files})
        output = "\n".join(container.run())
        assert container.wait().code == 0, output
    return output


def test_the_example_is_built_and_proved_with_no_kill(example):
    assert {check["status"] for check in checks_of(example)} == {"passed"}
    # Three models run on three pairs of a Python and a NumPy, and twice on the oldest processor.
    assert len(checks_of(example, "outputs of")) == 3 * 5
    assert all(check["xnnpack"] for check in checks_of(example, "runs"))
    memory = example["memory"]
    assert memory["limit_bytes"] == 1536 * MIB
    assert memory["attempts"] == 1
    assert memory["oom_kills"] == 0
    assert 0 < memory["peak_bytes"] < memory["limit_bytes"]

    sums = Path(example["folder"], "SHA256SUMS").read_text().splitlines()
    assert len(sums) == 5  # These are two wheels, their symbols and the SBOM.
    for digest, name in map(str.split, sums):
        assert file_digest(Path(example["folder"], name)) == digest


def test_the_sbom_lists_what_the_example_links(example):
    sbom = Sbom.in_folder(example["folder"])
    wheel = example["artifacts"][0]["path"]
    for_kernels = {"eigen", "gemmlowp"}
    expected = ALWAYS_LINKED | PYTHON_HEADERS | XNNPACK_AND_ITS_PARTS | for_kernels
    assert sbom.held_by(wheel).keys() == expected
    assert sbom.composition_of(wheel) == "complete"


def test_an_unchanged_rebuild_needs_no_engine(example):
    out = Path(example["folder"]).parents[1]
    no_engine = os.environ | {"DOCKER_HOST": "unix:///nonexistent.sock"}
    again = build(EXAMPLES / "doorbell.yaml", "--only", "wheel", "--out", out, env=no_engine)
    assert again == example | {"rebuilt": False}


def test_real_models_on_both_architectures_and_auditwheel_agrees(real_models):
    models = [f"'{real_models}/[fh]*.tflite'", "person_int8.tflite"]
    manifest = build(
        write_recipe(
            models=f"[{', '.join(models)}]",
            artifacts="wheel: {archs: [arm64, x86_64], python: 3.11}",
        )
    )
    assert len(manifest["models"]) == 4
    assert {check["status"] for check in checks_of(manifest)} == {"passed"}
    for artifact in manifest["artifacts"]:
        wheel = Path(manifest["folder"], artifact["path"])
        shown = subprocess.check_output(
            [sys.executable, "-m", "auditwheel", "show", wheel], text=True
        )
        assert wheel.stem.endswith(re.search(r'platform\s+tag:\s+"(.+?)"', shown)[1])


def test_other_models_on_a_finished_wheel(example, engine, image):
    one_op_model("unselected.tflite", "FLOOR")
    one_op_model("retrained.tflite", "TANH", version=3, unused_codes=[("FLOOR", 1)])
    recipe = write_recipe(models="[unselected.tflite, retrained.tflite]")
    models = plan_recipe(recipe).runtime.models
    runner = first_runner(example, engine)
    unselected, retrained = Prover(engine, image, Progress()).run(models, [runner]).outcomes[0]
    assert not unselected.crashed
    assert "Didn't find op for builtin opcode 'FLOOR'" in unselected.failure
    assert "This runtime is selective" in unselected.failure
    assert retrained.results


def test_load_delegate_and_signatures_with_xnnpack(example, engine, image):
    program = (
        "import numpy, tflite_runtime.interpreter as tflite\n"
        "model = tflite.Interpreter('m', experimental_delegates=[tflite.load_delegate('./d.so')])\n"
        "model.get_signature_runner('encode')(sound=numpy.zeros((1, 16), 'float32'))\n"
    )
    compile_delegate = [
        "clang",
        "--target=aarch64-linux-gnu",
        "--sysroot=/opt/targets/sysroots/aarch64-conda-linux-gnu/sysroot",
        "-shared",
        "-fPIC",
        "-nostdlib",
        "-fuse-ld=lld",
        "-I/opt/sources/tensorflow",
        "delegate.c",
        "-o",
        "d.so",
    ]
    files = {"m": Path("chime.tflite"), "delegate.c": DATA / "delegate.c"}
    output = run_python(example, engine, image, program, files, setup=[compile_delegate])
    assert "the delegate was applied" in output
    assert "Created TensorFlow Lite XNNPACK delegate" in output


def adding_graph(signature, width):
    graph = Graph(signature)
    x = graph.input(Tensor("x", (-1, width)))
    constant = graph.constant(np.arange(4, dtype=np.float32))
    graph.op("ADD", [x, constant], Tensor("sums", (-1, 4)), AddOptions={})
    return graph


def test_right_shapes_run_on_xnnpack_after_wrong_ones(example, engine, image):
    model = write_model([adding_graph("usable", 4), adding_graph("unusable", 3)])
    program = (DATA / "wrong_shapes.py").read_text()
    output = run_python(example, engine, image, program, {"model": model})
    assert [line for line in output.splitlines() if "delegated" in line] == [
        "delegated refused delegated",
        "refused refused delegated refused delegated",
        "delegated",
    ]


def test_a_custom_op_and_its_test_data():
    op = 'Scale "x3" */ $(é)'
    shutil.copytree(DATA / "custom_op", "mes opérations")
    Path("mes opérations/scale.cc").rename("mes opérations/à l'échelle.cc")
    for name in ("with_data", "without"):
        one_op_model(f"{name}.tflite", op)
    np.savez("cases.npz", x=[[1, 2, 3, 4]], y=[[3, 6, 9, 12]])
    recipe = write_recipe(
        f"runtime:\n  custom_ops:\n    '{op}':\n"
        "      {sources: mes opérations/*.cc, register: example::RegisterScale}",
        models="[{path: with_data.tflite, test_data: cases.npz}, without.tflite]",
    )
    manifest = build(recipe)
    assert {check["status"] for check in checks_of(manifest, "outputs of with_data")} == {"passed"}
    for check in checks_of(manifest, "outputs of without"):
        assert check["status"] == "skipped"
        assert "the reference cannot run it" in check["reason"]

    np.savez("cases.npz", x=[[1, 2, 3, 4]], y=[[3, 6, 9, 13]])
    assert "is off by 1," in run("build", recipe, expect=5).stderr
    published = json.loads(Path(manifest["folder"], "manifest.json").read_text())
    assert published["artifacts"] == manifest["artifacts"]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_outside_the_checkout(example, origin):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir=built", ROOT], check=True)
        source = next(Path("built").glob("*.whl"))
    pip = [sys.executable, "-m", "pip", "--python=venv/bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", source], check=True)
    subprocess.run(["venv/bin/tflite-builder", "build", write_recipe()], check=True)
    assert len(list(Path("dist/demo/0.0.0").glob("*.whl"))) == 1
