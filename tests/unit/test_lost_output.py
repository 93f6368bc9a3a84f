"""Output that meets a full disk or a closed pipe."""

import os
import subprocess
from pathlib import Path

import pytest

from builder.support import error_handling
from helpers import COMMAND, write_recipe

pytestmark = [
    pytest.mark.usefixtures("project"),
    pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full"),
]


def run_into(output, *arguments, errors=subprocess.PIPE):
    return subprocess.run([*COMMAND, *arguments], stdout=output, stderr=errors, text=True)


@pytest.mark.parametrize("arguments", [["plan", "demo.yaml", "--json"], ["schema"], ["--help"]])
def test_a_full_disk_is_exit_3(arguments):
    write_recipe()
    with Path("/dev/full").open("w") as full:
        done = run_into(full, *arguments)
    assert done.returncode == 3
    assert done.stderr == (
        "error: Cannot write to standard output: No space left on device.\n"
        "Free space, or redirect it.\n"
    )


def test_a_failed_command_keeps_its_own_code_when_nothing_can_be_written():
    with Path("/dev/full").open("w") as full:
        assert run_into(full, "plan", "missing.yaml", "--json", errors=full).returncode == 2


@pytest.mark.parametrize(("model", "code"), [("chime.tflite", 0), ("missing.tflite", 2)])
def test_a_closed_pipe_changes_neither_the_messages_nor_the_code(model, code):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed:
        done = run_into(closed, "inspect", model, "--json")
    undisturbed = run_into(subprocess.PIPE, "inspect", model, "--json")
    assert (done.returncode, done.stderr) == (code, undisturbed.stderr)


def test_a_recipe_that_does_not_fit_is_exit_3(cli):
    result = cli("init", "chime.tflite", "--out", "/dev/full", "--force")
    assert (result.code, "No space left" in result.err) == (3, True)


def test_a_bug_is_reported_even_if_its_log_does_not_fit(monkeypatch):
    monkeypatch.setattr(error_handling, "new_log", lambda _: Path("/dev/full"))
    error = error_handling.as_builder_error(KeyError("lost"))
    assert (error.exit_code, "KeyError: 'lost'" in error.remedy) == (70, True)
