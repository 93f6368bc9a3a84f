"""Finds an engine to talk to, or says why none answers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import docker
from docker.constants import DEFAULT_DOCKER_API_VERSION
from docker.context.config import get_current_context_name

from builder.containers.engine.failures import engine_call
from builder.containers.engine.podman import podman_address
from builder.support.errors import SetupError

_CONNECT_SECONDS = 10
_REQUEST_SECONDS = 600  # Copying a large model to a remote engine is one request.


@contextmanager
def open_api() -> Iterator[docker.APIClient]:
    """Reach the engine that `docker` would use. If the user has chosen none, Podman will do."""
    _require_known_context()
    with ExitStack() as stack:
        try:
            api = _connect_as_docker_would()
        except Exception as error:  # Each transport, such as SSH, raises its own kinds.
            if _chosen_by() or not shutil.which("podman"):
                raise _unreachable(error) from error
            address = stack.enter_context(podman_address())
            with engine_call("connecting to Podman"):
                api = docker.APIClient(base_url=address)
        api.timeout = _REQUEST_SECONDS
        yield stack.enter_context(closing(api))


def _connect_as_docker_would() -> docker.APIClient:
    # With a version to start from, the SDK sends no request before the certificates are settled.
    client = docker.from_env(
        version=DEFAULT_DOCKER_API_VERSION,
        timeout=_CONNECT_SECONDS,
        use_ssh_client=shutil.which("ssh") is not None,
    )
    api: Any = client.api
    _trust_the_engines_own_authority(api)
    api._version = api.version(api_version=False)["ApiVersion"]
    return client.api


def _trust_the_engines_own_authority(api: Any) -> None:
    """`requests` would let REQUESTS_CA_BUNDLE, meant for the web, replace the engine's ca.pem."""
    merge = api.merge_environment_settings

    def merge_all_but_the_authority(url: str, proxies: Any, stream: Any, _: Any, cert: Any) -> Any:
        return merge(url, proxies, stream, api.verify, cert)

    api.merge_environment_settings = merge_all_but_the_authority


def _chosen_by() -> str | None:
    """Name the setting with which the user has chosen an engine, if there is one."""
    for variable in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        if os.environ.get(variable):
            return variable
    return "currentContext" if _context_name() != "default" else None


def _context_name() -> str:
    return os.environ.get("DOCKER_CONTEXT") or get_current_context_name() or "default"


def _require_known_context() -> None:
    """Refuse a context that the SDK cannot find, because it would quietly use the local engine.

    The SDK sees no context at all without config.json, which `docker context use` writes.
    """
    setting = _chosen_by()
    if setting in (None, "DOCKER_HOST"):
        return
    if docker.ContextAPI.get_context(_context_name()) is None:
        raise SetupError(
            f"{setting}: the context {_context_name()!r} cannot be found.",
            "Check `docker context ls`. If it is there, `docker context use` it once.",
        )


def _unreachable(error: Exception) -> SetupError:
    cause = _first_cause(error)
    if isinstance(cause, PermissionError):
        return SetupError(
            f"The container engine refused this user: {cause}.",
            "Run `sudo usermod -aG docker $USER`, then log in again.",
        )
    match _chosen_by():
        case None:
            return SetupError(
                f"No container engine answers: {cause}.",
                "Start Docker, or install Podman "
                "(Debian and Ubuntu: `sudo apt-get install podman runc`).",
            )
        case "currentContext":
            return SetupError(
                f"No container engine answers in Docker's context {_context_name()!r}: {cause}.",
                "Start that engine, or run `docker context use default`.",
            )
        case variable:
            return SetupError(
                f"No container engine answers at {variable}: {cause}.",
                f"Start that engine, or unset {variable} to use this machine's.",
            )


def _first_cause(error: BaseException) -> BaseException:
    """The SDK, `requests` and urllib3 each wrap the error that says what really happened."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return error
