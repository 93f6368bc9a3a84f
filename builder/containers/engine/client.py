"""The connection to Docker or Podman."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import docker
import docker.errors
from docker.types import LogConfig, Mount, Ulimit

from builder.containers.engine.container import WORK, Container, ContainerSpec
from builder.containers.engine.failures import engine_call
from builder.containers.engine.images import Images
from builder.containers.engine.ownership import OURS, is_orphan, owner_labels
from builder.containers.engine.podman import podman_service
from builder.support.errors import SetupError
from builder.support.interrupts import uninterrupted

_TIMEOUT_SECONDS = 600  # copying a large model to a remote engine is one request
_OPEN_FILES = 16384


@dataclass(frozen=True)
class EngineFacts:
    """The engine's machine. Under Docker Desktop and WSL 2 that is a VM, not the laptop."""

    product: str
    id: str
    hostname: str
    operating_system: str
    kernel: str
    arch: str
    memory: int
    cpus: int
    data_folder: str
    cgroup_version: str
    cgroup_driver: str
    rootless: bool
    limits_memory: bool


@dataclass(frozen=True)
class MemoryUser:
    """A container that holds some of the engine's memory."""

    used: int
    reserved: int  # the limit of one of our builds; 0 for anyone else's container


@contextmanager
def connect() -> Iterator["Engine"]:
    """The engine that the Docker command would use or, failing that, a private Podman service."""
    _require_known_context()
    with ExitStack() as stack:
        try:
            client = docker.from_env(timeout=10, use_ssh_client=bool(shutil.which("ssh")))
        except Exception as error:  # each transport, such as SSH, raises its own kinds
            if _chosen_by() or not shutil.which("podman"):
                raise _unreachable(error) from error
            url = stack.enter_context(podman_service())
            with engine_call("connecting to Podman"):
                client = docker.DockerClient(base_url=url)
        stack.callback(client.close)
        client.api.timeout = _TIMEOUT_SECONDS
        yield Engine(client.api)


@contextmanager
def lazy_connection() -> Iterator[Callable[[], "Engine"]]:
    """Yield a function that connects when first called, so that an idle run needs no engine."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(connect()))


def _chosen_by() -> str | None:
    return next(filter(os.environ.get, ("DOCKER_HOST", "DOCKER_CONTEXT")), None)


def _require_known_context() -> None:
    """The SDK would quietly use this machine's engine. It sees no context without config.json."""
    name = os.environ.get("DOCKER_CONTEXT")
    if _chosen_by() == "DOCKER_CONTEXT" and docker.ContextAPI.get_context(name) is None:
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
    if variable := _chosen_by():
        return SetupError(
            f"No container engine answers at {variable}.",
            f"Start that engine, or unset {variable} to use this machine's.",
        )
    return SetupError(
        "No container engine answers.",
        "Start Docker, or install Podman (Debian and Ubuntu: `sudo apt-get install podman runc`).",
    )


class Engine:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api
        self.images = Images(api)

    @cached_property
    def facts(self) -> EngineFacts:
        with engine_call("describing itself"):
            info, version = self._api.info(), self._api.version()
        podman = "podman" in str(version.get("Components")).lower()
        return EngineFacts(
            product=f"{'Podman' if podman else 'Docker'} {version['Version']}",
            id=f"{info['Name']}:{info['DockerRootDir']}",  # Podman's own ID changes per request
            hostname=info["Name"],
            operating_system=info["OperatingSystem"],
            kernel=info["KernelVersion"],
            arch={"arm64": "aarch64", "amd64": "x86_64"}.get(version["Arch"], version["Arch"]),
            memory=info["MemTotal"],
            cpus=info["NCPU"],
            data_folder=info["DockerRootDir"],
            cgroup_version=info.get("CgroupVersion", "1"),
            cgroup_driver=info.get("CgroupDriver", ""),
            rootless="rootless" in str(info.get("SecurityOptions")),
            limits_memory=info.get("MemoryLimit", True),
        )

    @contextmanager
    def container(self, spec: ContainerSpec) -> Iterator[Container]:
        """A created container, with a memory limit and no swap, that goes when the block ends."""
        with ExitStack() as stack:
            with uninterrupted(), engine_call("creating a container"):
                created = self._api.create_container(
                    spec.image,
                    list(spec.command),
                    name=f"{OURS}-{uuid.uuid4().hex[:12]}",
                    labels=owner_labels(),
                    environment=dict(spec.environment),
                    working_dir=WORK,
                    volumes=[WORK],
                    use_config_proxy=spec.network,
                    host_config=self._host_config(spec),
                )
                stack.callback(self._remove, created["Id"])
            yield Container(self._api, created["Id"], created.get("Warnings") or [])

    def _host_config(self, spec: ContainerSpec) -> Any:
        return self._api.create_host_config(
            mem_limit=spec.memory,
            memswap_limit=spec.memory,
            network_mode="host" if spec.network else "none",
            cap_add=list(spec.capabilities),
            mounts=[Mount(target, name) for name, target in spec.volumes.items()],
            # Output is read back through the log, which some engines send elsewhere by default.
            log_config=LogConfig(type="json-file"),
            # Podman's defaults can exceed the host's hard limits, and then nothing starts.
            ulimits=[
                Ulimit(name=n, soft=_OPEN_FILES, hard=_OPEN_FILES) for n in ("nofile", "nproc")
            ]
            if self.facts.product.startswith("Podman")
            else None,
        )

    def _remove(self, container_id: str) -> None:
        # If the engine is gone, the next run finds the container as an orphan.
        with uninterrupted(), suppress(SetupError), engine_call("removing a container"):
            self._api.remove_container(container_id, v=True, force=True)

    def shared_volume(self, name: str) -> str:
        with engine_call("creating a volume"):
            try:
                self._api.inspect_volume(name)
            except docker.errors.NotFound:
                self._api.create_volume(name, labels={OURS: ""})
        return name

    def has_volume(self, name: str) -> bool:
        """Whether this program made a volume of that name."""
        with engine_call("listing volumes"):
            volumes = self._api.volumes(filters={"label": OURS})["Volumes"] or []
        return any(volume["Name"] == name for volume in volumes)

    def is_mounted(self, volume: str) -> bool:
        with engine_call("listing containers"):
            return bool(self._api.containers(all=True, filters={"volume": volume}))

    @contextmanager
    def temporary_volume(self) -> Iterator[str]:
        name = f"{OURS}-{uuid.uuid4().hex[:12]}"
        try:
            with engine_call("creating a volume"):
                self._api.create_volume(name, labels=owner_labels())
            yield name
        finally:
            self._remove_volume(name)

    def _remove_volume(self, name: str) -> None:
        with uninterrupted(), suppress(SetupError), engine_call("removing a volume"):
            self._api.remove_volume(name)

    def remove_orphans(self) -> int:
        """Remove what killed runs of this program left behind. Returns how many containers."""
        with engine_call("listing containers"):
            containers = self._api.containers(all=True, filters={"label": OURS})
            volumes = self._api.volumes(filters={"label": OURS})["Volumes"] or []
        orphans = [container for container in containers if is_orphan(container["Labels"])]
        for container in orphans:
            self._remove(container["Id"])
        for volume in volumes:
            if is_orphan(volume["Labels"]):
                self._remove_volume(volume["Name"])
        return len(orphans)

    def tenants(self) -> list[MemoryUser]:
        """The running containers, and those of our builds that are about to start."""
        tenants = []
        with engine_call("measuring other containers"):
            for container in self._api.containers(all=True):
                ours = OURS in (container["Labels"] or {}) and container["State"] != "exited"
                running = container["State"] in ("running", "paused")
                # It may end while we look.
                with suppress(docker.errors.APIError, ValueError):
                    if ours or running:
                        limit = self._api.inspect_container(container["Id"])["HostConfig"]["Memory"]
                        used = self._memory_used(container["Id"]) if running else 0
                        tenants.append(MemoryUser(used, reserved=limit if ours else 0))
        return tenants

    def _memory_used(self, container_id: str) -> int:
        stats: Any = self._api.stats(container_id, stream=False, one_shot=True)
        memory = stats.get("memory_stats") or {}
        detail = memory.get("stats") or {}
        # `usage` includes page cache, which the kernel would give up.
        return int(detail.get("anon", detail.get("total_rss", memory.get("usage", 0))))
