"""What the host must do differently on Windows and macOS."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from builder.containers import network
from builder.support.folders import files_under
from builder.support.interrupts import TimeIsUp, time_limit
from helpers import ROOT, git, one_op_model, write_recipe
from no_engine import stand_in_for_the_engine

pytestmark = pytest.mark.usefixtures("project")

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQ09NUEFOWQ==\n-----END CERTIFICATE-----"
LATEST = Path("store/demo/latest")


def test_a_checkout_with_autocrlf_has_the_same_bytes():
    shutil.copytree(ROOT / "dockerfiles", "origin/dockerfiles")
    shutil.copy(ROOT / ".gitattributes", "origin")
    git("origin", "init")
    git("origin", "add", ".")
    git("origin", "commit", "--message=first")
    git(".", "-c", "core.autocrlf=true", "clone", "origin", "clone")
    for name, original in files_under(ROOT / "dockerfiles").items():
        assert Path("clone/dockerfiles", name).read_bytes() == original.read_bytes()


def test_every_command_starts_without_the_modules_and_names_that_only_unix_has():
    program = """
import os, signal, sys
# These choose by the name of the system, which stays Linux.
import docker, filelock, numpy, platformdirs, psutil, wassima
for module in ("fcntl", "grp", "pwd", "resource", "termios"):
    sys.modules[module] = None
for name in ("fork", "getuid", "geteuid", "killpg", "uname", "O_NONBLOCK"):
    delattr(os, name)
for name in ("SIGALRM", "SIGHUP", "SIGKILL", "pthread_kill", "setitimer"):
    delattr(signal, name)
from builder.artifacts.kinds import KIND_NAMES, kind_named
from builder.cli import main
import builder.workflows.making
list(map(kind_named, KIND_NAMES))
sys.exit(main.run(["--help"]) or main.run(["plan", "demo.yaml"]))
"""
    write_recipe()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def wait_in_short_naps():
    for _ in range(500):
        time.sleep(0.01)


def test_a_time_limit_needs_no_alarm_signal(monkeypatch):
    for name in ("SIGALRM", "pthread_kill", "setitimer"):
        monkeypatch.delattr(signal, name, raising=False)
    with pytest.raises(TimeIsUp), time_limit(0.05):
        wait_in_short_naps()


def test_the_systems_certificate_store_is_read(monkeypatch):
    monkeypatch.setattr(network.wassima, "generate_ca_bundle", lambda: CERTIFICATE)
    assert CERTIFICATE.encode() in network.ca_bundle()


def test_pip_itself_says_where_its_index_and_certificates_are(project, monkeypatch):
    """Only pip knows all the places of its files. Here is one that it reads on Linux."""
    Path("company.pem").write_text(CERTIFICATE.replace("\n", "\r\n"))
    Path("shared/pip").mkdir(parents=True)
    Path("shared/pip/pip.conf").write_text(
        f"[install]\nindex-url = https://pypi.example/simple\ncert = {project}/company.pem\n"
    )
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(project / "shared"))
    for name in ("PIP_INDEX_URL", "PIP_CERT", "PIP_CONFIG_FILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(network, "_pip_settings", network._pip_settings.__wrapped__)
    assert network.download_settings()["PIP_INDEX_URL"] == "https://pypi.example/simple"
    assert CERTIFICATE.encode() in network.ca_bundle()


@pytest.fixture
def two_nights(cli, monkeypatch):
    """Return a function that runs two nights, and gives the version that each built."""
    stand_in_for_the_engine(monkeypatch)

    def run():
        versions = []
        for op in ("TANH", "FLOOR"):
            write_recipe(models=one_op_model("model.tflite", op))
            night = cli("nightly", ".", "--out", "store", "--json")
            assert night.code == 0, night.err
            versions.append(night.json["products"][0]["version"])
        return versions

    return run


def test_latest_moves_where_a_link_to_a_folder_cannot_be_replaced(two_nights, monkeypatch):
    replace = Path.replace

    def as_on_windows(source, destination):
        if Path(destination).is_dir():
            raise PermissionError(13, "Access is denied")
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    _, second = two_nights()
    assert LATEST.readlink().name == second


def test_latest_is_a_copy_for_a_user_who_may_make_no_link(two_nights, monkeypatch):
    def refuse(*_, **__):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    _, second = two_nights()
    copied, built = files_under(LATEST), files_under(LATEST.with_name(second))
    assert copied.keys() == built.keys()
    assert copied["manifest.json"].read_bytes() == built["manifest.json"].read_bytes()
