"""The one wheel that serves every Python, held against the stable ABI and the stock package."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from builder.artifacts.kinds import kind_named
from builder.containers.engine.container import ContainerSpec
from builder.support.folders import files_under
from builder.support.units import GIB
from builder.toolchain.image_paths import TENSORFLOW_TREE
from builder.toolchain.linux_targets import linux_compiler
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import read_archive
from builder.verify.proof.runners import ProofSite
from helpers import DATA, EXAMPLES, build, checks_of
from real_models import download_wheel

RECIPE = f"""
name: any
models: ['{EXAMPLES}/models/*.tflite']
artifacts: {{wheel: {{archs: aarch64, python: any}}}}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, image):
    folder = tmp_path_factory.mktemp("any")
    (folder / "any.yaml").write_text(RECIPE)
    return build(folder / "any.yaml", "--out", folder)


@pytest.fixture(scope="module")
def wheel(built):
    (artifact,) = built["artifacts"]
    return Path(built["folder"], artifact["path"])


def runners_of(wheel, engine):
    return kind_named("wheel").runners(
        wheel, read_archive(wheel, wheel.name), ProofSite(engine.facts.arch)
    )


def observations(runner, engine, image):
    """Run tests/data/python_api.py where the proof would run its own program."""
    compile_delegate = [
        *linux_compiler(PLATFORMS["linux-aarch64"]),
        *("-shared", "-fPIC", f"-I{TENSORFLOW_TREE}", "delegate.c", "-o", "delegate.so"),
    ]
    python = runner.argv[: runner.argv.index("-m")]
    commands = [*runner.setup, compile_delegate, [*python, "python_api.py", "./delegate.so"]]
    script = " && ".join(map(shlex.join, commands)) + " 2> errors || cat errors"
    files = {name: DATA / name for name in ("delegate.c", "python_api.py")}
    spec = ContainerSpec(image, ["sh", "-c", script], GIB, environment=runner.environment)
    with engine.container(spec) as container:
        container.send({**runner.files, **files, **files_under(EXAMPLES / "models")})
        lines = list(container.run())
    printed = [line for line in lines if line.startswith("{")]
    assert printed, "\n".join(lines)
    return json.loads(printed[0])


@pytest.fixture(scope="module")
def stock(engine, image, tmp_path_factory):
    """The stock package runs only under NumPy 1, which the first runner has."""
    wheel = download_wheel(
        "tflite-runtime==2.14.0", tmp_path_factory.mktemp("s"), "aarch64", "3.11"
    )
    return observations(runners_of(wheel, engine)[0], engine, image)


def test_it_passes_its_proof_on_the_oldest_and_the_newest_python(built, wheel):
    assert "-cp310-abi3-manylinux" in wheel.name
    assert {check["status"] for check in checks_of(built)} == {"passed"}
    places = {check["name"].partition("(")[2][:20] for check in checks_of(built, "outputs of")}
    assert places == {"Python 3.10, NumPy 1", "Python 3.10, NumPy 2", "Python 3.14, NumPy 2"}


def test_abi3audit_passes_it(wheel):
    command = [sys.executable, "-m", "abi3audit", "--strict", "--report", wheel]
    (audited,) = json.loads(subprocess.check_output(command))["specs"].values()
    (extension,) = audited["wheel"]
    assert extension["result"]["is_abi3"]
    assert extension["result"]["is_abi3_baseline_compatible"]


@pytest.mark.parametrize("number", range(3))
def test_its_api_behaves_as_the_stock_packages(wheel, stock, engine, image, number):
    ours = observations(runners_of(wheel, engine)[number], engine, image)
    assert ours["a_delegate"][0] == 1
    assert ours["a_view_outlives_its_interpreter"] is True
    for subject in stock:
        assert ours[subject] == stock[subject], subject
