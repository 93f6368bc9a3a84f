import json
from dataclasses import dataclass

import pytest

from builder.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")


@pytest.fixture
def cli(project, capsys):
    def invoke(*arguments):
        code = main.run(list(map(str, arguments)))
        return Result(code, *capsys.readouterr())

    return invoke
