import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import docker
import pytest

from builder.containers.engine.ownership import OURS
from real_models import fetch_real_models


@pytest.fixture(scope="session")
def client(engine):
    """The SDK itself, to look and meddle from outside."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("docker.client.APIClient", lambda *_, **__: engine._api)
        return docker.DockerClient()


@pytest.fixture
def containers_of(client):
    """The containers that a process has made."""

    def listed(pid, **options):
        ours = client.containers.list(filters={"label": OURS}, ignore_removed=True, **options)
        return [c for c in ours if c.labels.get(f"{OURS}.process", "").startswith(f"{pid}@")]

    return listed


@pytest.fixture(scope="session")
def real_models(tmp_path_factory):
    fetch_real_models(folder := tmp_path_factory.mktemp("real"))
    return folder


@pytest.fixture
def ssh_board(tmp_path_factory, monkeypatch):
    """Makes `ssh board` reach a real SSH server on this machine, through a pipe."""
    folder = tmp_path_factory.mktemp("ssh")
    subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / "key"], check=True)
    with suppress(PermissionError):  # only root's server needs it
        Path("/run/sshd").mkdir(exist_ok=True)
    (folder / "server").write_text(
        f"HostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\nStrictModes no\n"
        # The board has the tests' own Python, with its NumPy. A forced command sets the path
        # after the user's shell has read its startup files, which may put another Python first.
        f"ForceCommand PATH={Path(sys.executable).parent}:/usr/bin:/bin"
        ' sh -c "$SSH_ORIGINAL_COMMAND"\n'
    )
    (folder / "client").write_text(
        f"IdentityFile {folder}/key\nUserKnownHostsFile {folder}/known\nLogLevel ERROR\n"
        f"StrictHostKeyChecking no\nProxyCommand /usr/sbin/sshd -i -f {folder}/server\n"
    )
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/client "$@"\n')
    (folder / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
