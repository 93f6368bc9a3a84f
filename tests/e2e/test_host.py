"""`init --host` and `verify --host`, against a real SSH server on this machine."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from board_programs import artifact_path
from builder.workflows.plan import plan_recipe
from helpers import EXAMPLES, build, one_op_model, run, write_recipe

pytestmark = pytest.mark.usefixtures("project", "image", "ssh_board")

MACHINE = os.uname().machine


@pytest.fixture(scope="module")
def built(tmp_path_factory, image):
    folder = tmp_path_factory.mktemp("own")
    shutil.copytree(EXAMPLES / "models", folder, dirs_exist_ok=True)
    own = {"archs": MACHINE}
    artifacts = {"wheel": own | {"python": "any"}, "c_library": own, "jar": own}
    recipe = {"name": "own", "models": "*.tflite", "artifacts": artifacts}
    (folder / "own.yaml").write_text(json.dumps(recipe))
    return build(folder / "own.yaml", "--out", folder)


def checks_on_the_board(artifact, *models, expect=0):
    flags = [f"--model={model}" for model in models]
    report = run("verify", artifact, *flags, "--host", "board", "--json", expect=expect)
    return [check for check in json.loads(report.stdout)["checks"] if "board" in check["name"]]


def test_init_fits_the_recipe_to_the_board():
    done = run("init", "chime.tflite", "--host", "board")
    assert f"board is linux-{MACHINE}, with " in done.stderr
    assert f"Python 3.{sys.version_info.minor}" in done.stderr
    (platform,) = plan_recipe(Path("recipe.yaml")).artifacts["wheel"].archs
    assert platform.name == f"linux-{MACHINE}"


@pytest.mark.parametrize("kind", ["wheel", "c_library", "jar"])
def test_the_models_run_on_the_board_and_leave_nothing_there(built, kind):
    checks = checks_on_the_board(artifact_path(built, kind), "chime.tflite", "person_int8.tflite")
    assert [check["status"] for check in checks] == ["passed"] * 5
    assert not list(Path.home().glob(".tflite-builder-*"))


def test_a_model_that_the_board_cannot_run_fails_alone(built):
    other = one_op_model("other.tflite", "FLOOR")
    checks = checks_on_the_board(artifact_path(built, "wheel"), other, "chime.tflite", expect=5)
    statuses = [check["status"] for check in checks]
    assert statuses == ["passed", "failed", "skipped", "passed", "passed"]
    assert "FLOOR" in checks[1]["reason"]


def test_an_artifact_for_another_machine_is_not_sent():
    other = "aarch64" if MACHINE == "x86_64" else "x86_64"
    manifest = build(write_recipe(models="'*.tflite'", artifacts=f"c_library: {{archs: {other}}}"))
    (check,) = checks_on_the_board(artifact_path(manifest, "c_library"), "chime.tflite", expect=5)
    assert check["reason"].startswith(f"it is for linux-{other}, and the board is linux-{MACHINE}")


def test_a_board_that_refuses_the_login_is_an_error_of_the_environment():
    refused = run("init", "chime.tflite", "--host", "nobody@board", expect=3)
    assert "`ssh nobody@board` logs in with no prompt" in refused.stderr
