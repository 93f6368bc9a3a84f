import json
import os
from dataclasses import dataclass

import pytest

from builder.cli import main
from released.release import copy_project


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _bare_machine(tmp_path, monkeypatch):
    """There is no engine, no NDK and no setting of the user's."""
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    settings = ("ANDROID_", "GITHUB_", "TFLITE_BUILDER_REMOTE_", "TFLITE_BUILDER_IMAGE_")
    for name in list(os.environ):
        if name.startswith(settings):
            monkeypatch.delenv(name)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in a copy of the project that the release worked in."""
    copy_project(tmp_path)
    monkeypatch.chdir(tmp_path)

    def invoke(command_line):
        code = main.run(command_line.split())
        return Result(code, *capsys.readouterr())

    return invoke
