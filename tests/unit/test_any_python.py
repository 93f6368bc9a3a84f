"""One extension serves every Python, as one wheel or as one for each."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from builder.artifacts.wheel.runners import wheel_runners
from builder.verify.audit.archive import read_archive
from builder.verify.proof.runners import ProofSite
from helpers import ROOT, write_recipe
from no_engine import stand_in_for_the_engine
from stages import binaries_of, prepared

pytestmark = pytest.mark.usefixtures("project")

EXTENSION = "tflite_runtime/_pywrap_tensorflow_interpreter_wrapper"
UPSTREAM = "source: {workspace: upstream}"


@pytest.fixture
def wheels_of(cli, monkeypatch):
    stand_in_for_the_engine(monkeypatch)

    def build(python, extra=""):
        result = cli("build", write_recipe(extra, artifacts=f"wheel: {{python: {python}}}"))
        assert result.code == 0, result.err
        return sorted(Path("dist").rglob("*.whl"))

    return build


def python_tags(wheels):
    return ["-".join(wheel.name.split("-")[2:4]) for wheel in wheels]


def metadata_of(members):
    return next(text for name, text in members.items() if name.endswith("/METADATA")).decode()


def test_any_gives_one_wheel_that_is_proved_on_the_oldest_and_the_newest(wheels_of):
    (wheel,) = wheels_of("Any")
    members = read_archive(wheel, wheel.name)
    assert python_tags([wheel]) == ["cp310-abi3"]
    assert f"{EXTENSION}.abi3.so" in members
    assert "Requires-Python: >=3.10\n" in metadata_of(members)
    assert [runner.title for runner in wheel_runners(wheel, members, ProofSite("aarch64"))] == [
        "Python 3.10, NumPy 1.26.4, aarch64",
        "Python 3.10, NumPy 2.2.6, aarch64",
        "Python 3.14, NumPy 2.4.6, aarch64",
        "Python 3.10, NumPy 1.26.4, aarch64 under qemu's cortex-a53",
    ]


def test_a_list_gives_a_wheel_for_each_from_one_compile(wheels_of):
    wheels = wheels_of("[3.11, 3.14]")
    members = read_archive(wheels[0], wheels[0].name)
    assert python_tags(wheels) == ["cp311-cp311", "cp314-cp314"]
    assert f"{EXTENSION}.so" in members
    assert "Requires-Python: ==3.11.*\n" in metadata_of(members)
    assert len(binaries_of(prepared(Path("demo.yaml")), "wheel")) == 1


def test_in_the_upstream_workspace_any_means_each(wheels_of):
    tags = python_tags(wheels_of("any", UPSTREAM))
    assert tags == [f"cp3{minor}-cp3{minor}" for minor in range(10, 15)]


def test_init_writes_any(cli):
    assert "python: any" in cli("init", "chime.tflite", "--out=-").out


@pytest.mark.parametrize("command", ["plan", "build"])
def test_a_command_with_nothing_to_compile_imports_no_slow_library(wheels_of, command):
    wheels_of("any")
    program = (
        "import sys; from builder.cli import main\n"
        f"assert main.run(['{command}', 'demo.yaml']) == 0\n"
        "print({'docker', 'elftools', 'google.protobuf', 'jinja2', 'rich'} & sys.modules.keys())"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.splitlines()[-1] == "set()"
