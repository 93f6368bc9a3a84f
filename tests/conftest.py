import shutil

import pytest
from hypothesis import HealthCheck, settings

from builder.containers.engine.client import connect
from builder.containers.images.toolchain import ensure_toolchain
from builder.support.progress import Progress
from builder.workflows.images import usual_parts
from helpers import EXAMPLES

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_state_for_the_session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFLITE_BUILDER_STATE", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def _own_state(tmp_path_factory, monkeypatch):
    """What one test teaches the memory model must reach neither the user nor the next test."""
    monkeypatch.setenv("TFLITE_BUILDER_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(autouse=True)
def _own_secrets(monkeypatch):
    """One test's password must not be hidden in the next test's messages."""
    monkeypatch.setattr("builder.support.secrets._known_secrets", set())


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder, with the example models in it."""
    shutil.copytree(EXAMPLES / "models", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def engine():
    with connect() as connected:
        yield connected


@pytest.fixture(scope="session")
def image(engine):
    return ensure_toolchain(engine, Progress(), usual_parts(engine.facts.arch))
