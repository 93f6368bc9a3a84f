"""Finds an engine to talk to, or says why none answers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import docker

from builder.containers.engine.failures import engine_call
from builder.containers.engine.podman import podman_service
from builder.support.errors import SetupError

_CONNECT_SECONDS = 10
_REQUEST_SECONDS = 600  # Copying a large model to a remote engine is one request.


@contextmanager
def open_api() -> Iterator[docker.APIClient]:
    """Reach the engine that `docker` would use or, failing that, start a private Podman service."""
    _require_known_context()
    with ExitStack() as stack:
        try:
            has_ssh = shutil.which("ssh") is not None
            client = docker.from_env(timeout=_CONNECT_SECONDS, use_ssh_client=has_ssh)
        except Exception as error:  # Each transport, such as SSH, raises its own kinds.
            if _variable_that_names_the_engine() or not shutil.which("podman"):
                raise _unreachable(error) from error
            url = stack.enter_context(podman_service())
            with engine_call("connecting to Podman"):
                client = docker.DockerClient(base_url=url)
        stack.callback(client.close)
        client.api.timeout = _REQUEST_SECONDS
        yield client.api


def _variable_that_names_the_engine() -> str | None:
    for variable in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        if os.environ.get(variable):
            return variable
    return None


def _require_known_context() -> None:
    """Refuse a context that the SDK cannot find, because it would quietly use the local engine.

    The SDK sees no context at all without config.json, which `docker context use` writes.
    """
    if _variable_that_names_the_engine() != "DOCKER_CONTEXT":
        return
    name = os.environ["DOCKER_CONTEXT"]
    if docker.ContextAPI.get_context(name) is None:
        raise SetupError(
            f"DOCKER_CONTEXT: the context {name!r} cannot be found.",
            "Check `docker context ls`. If it is there, `docker context use` it once.",
        )


def _unreachable(error: Exception) -> SetupError:
    if "Permission" in str(error):
        return SetupError(
            "The container engine refused this user.",
            "Run `sudo usermod -aG docker $USER`, then log in again.",
        )
    if variable := _variable_that_names_the_engine():
        return SetupError(
            f"No container engine answers at {variable}.",
            f"Start that engine, or unset {variable} to use this machine's.",
        )
    return SetupError(
        "No container engine answers.",
        "Start Docker, or install Podman (Debian and Ubuntu: `sudo apt-get install podman runc`).",
    )
