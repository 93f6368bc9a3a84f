"""Creates and removes containers, and measures the memory that all of them hold."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import docker
import docker.errors
from docker.types import LogConfig, Mount, Ulimit
from docker.utils import version_gte
from pydantic import TypeAdapter

from builder.containers.engine.container import WORK, Container, ContainerSpec, anonymous_memory
from builder.containers.engine.facts import EngineFacts
from builder.containers.engine.failures import engine_call
from builder.containers.engine.networking import network_for
from builder.containers.engine.ownership import (
    OURS,
    is_from_another_machine,
    is_orphan,
    owner_labels,
    unique_name,
)
from builder.guest.cgroup import parse_counters
from builder.support.errors import SetupError
from builder.support.interrupts import uninterrupted

# As root, Podman's defaults can exceed the host's hard limits, and then nothing starts. Without
# root it stays within the user's own limits, which may be lower than these.
_LIMITS_FOR_PODMAN_AS_ROOT = [
    Ulimit(name=name, soft=16384, hard=16384) for name in ("nofile", "nproc")
]
_PROXY_VARIABLES = [
    spelling(f"{scheme}_proxy")
    for scheme in ("http", "https", "ftp", "all", "no")
    for spelling in (str.lower, str.upper)
]
# A build starts its container, and removes it when it has ended, well within this time.
_ABANDONED_AFTER = timedelta(minutes=15)
_RUNNING_STATES = ("running", "paused")


@dataclass(frozen=True)
class ContainerMemory:
    """How much of the engine's memory one container holds."""

    used: int
    reserved: int  # One of our containers reserves its limit. Anyone else's reserves nothing.


class Containers:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api

    @contextmanager
    def temporary(self, spec: ContainerSpec, facts: EngineFacts) -> Iterator[Container]:
        with ExitStack() as stack:
            # Ctrl-C must not come between the creation and the promise to remove it.
            with uninterrupted(), engine_call("creating a container"):
                settings = self._settings(spec, facts)
                created = self._api.create_container_from_config(settings, unique_name())
                stack.callback(self._remove, created["Id"])
            yield Container(
                self._api, created["Id"], created.get("Warnings") or [], is_podman=facts.is_podman
            )

    def remove_orphans(self) -> int:
        with engine_call("listing containers"):
            ours = self._api.containers(all=True, filters={"label": OURS})
        orphans = [container for container in ours if self._is_left_over(container)]
        for container in orphans:
            self._remove(container["Id"])
        return len(orphans)

    def memory_held(self) -> list[ContainerMemory]:
        """Measure the running containers, and those of ours that are about to start."""
        held = []
        with engine_call("measuring other containers"):
            for container in self._api.containers(all=True):
                is_running = container["State"] in _RUNNING_STATES
                is_ours = OURS in (container["Labels"] or {})
                reserves_limit = is_ours and container["State"] != "exited"
                if not is_running and not reserves_limit:
                    continue
                with suppress(docker.errors.APIError, ValueError):  # It may end while we look.
                    reserved = self._memory_limit(container["Id"]) if reserves_limit else 0
                    used = self._memory_used(container["Id"], is_ours) if is_running else 0
                    held.append(ContainerMemory(used, reserved))
        return held

    def configured_proxies(self) -> dict[str, str]:
        """Return the variables for the proxies in Docker's own config.json."""
        api: Any = self._api
        return dict(api._proxy_configs.get_environment())

    def _settings(self, spec: ContainerSpec, facts: EngineFacts) -> Any:
        # An image keeps the environment of the container that it is made from, with any password.
        gets_proxies = spec.network and not spec.becomes_an_image
        proxies = self.configured_proxies() if gets_proxies else {}
        settings = self._api.create_container_config(
            spec.image,
            list(spec.command),
            labels=owner_labels(),
            environment={**proxies, **spec.environment},
            working_dir=WORK,
            volumes=[WORK],
            host_config=self._host_config(spec, facts),
        )
        if spec.becomes_an_image and facts.is_podman:
            settings["UnsetEnv"] = _PROXY_VARIABLES  # Podman would hand on its own.
        return settings

    def _host_config(self, spec: ContainerSpec, facts: EngineFacts) -> Any:
        return self._api.create_host_config(
            mem_limit=spec.memory,
            memswap_limit=spec.memory,  # This counts memory and swap together, so there is no swap.
            network_mode=network_for(facts) if spec.network else "none",
            cap_add=list(spec.capabilities),
            mounts=[Mount(target, name) for name, target in spec.volumes.items()],
            # Output is read back through the log, which some engines send elsewhere by default.
            log_config=LogConfig(type="json-file"),
            ulimits=_LIMITS_FOR_PODMAN_AS_ROOT if facts.is_podman and not facts.rootless else None,
        )

    def _is_left_over(self, container: dict[str, Any]) -> bool:
        """Another machine's processes cannot be seen, so only its containers' idleness tells."""
        labels = container["Labels"]
        if not is_from_another_machine(labels):
            return is_orphan(labels)
        if container["State"] in _RUNNING_STATES:
            return False
        with engine_call("listing containers"):
            try:
                details = self._api.inspect_container(container["Id"])
            except docker.errors.NotFound:
                return False
            # The engine's own clock is asked, because this machine's may differ from it.
            now = _time_of(self._api.info()["SystemTime"])
        last_change = max(_time_of(details["Created"]), _time_of(details["State"]["FinishedAt"]))
        return now - last_change > _ABANDONED_AFTER

    def _remove(self, container_id: str) -> None:
        # If the engine is gone, the next run finds the container as an orphan.
        with uninterrupted(), suppress(SetupError), engine_call("removing a container"):
            self._api.remove_container(container_id, v=True, force=True)

    def _memory_limit(self, container_id: str) -> int:
        return int(self._api.inspect_container(container_id)["HostConfig"]["Memory"])

    def _memory_used(self, container_id: str, is_ours: bool) -> int:
        # Without this option, which Podman 3 lacks, the engine waits a second for two samples.
        one_shot = True if version_gte(self._api.api_version, "1.41") else None
        stats: Any = self._api.stats(container_id, stream=False, one_shot=one_shot)
        memory = stats.get("memory_stats") or {}
        used = anonymous_memory(memory.get("stats") or {})
        if used is None and is_ours:
            # Podman gives only a total with the page cache in it, which the machine counts as free.
            used = anonymous_memory(self._counters_seen_inside(container_id))
        return int(memory.get("usage", 0)) if used is None else used

    def _counters_seen_inside(self, container_id: str) -> dict[str, int]:
        files = ["/sys/fs/cgroup/memory.stat", "/sys/fs/cgroup/memory/memory.stat"]
        reader = self._api.exec_create(container_id, ["cat", *files], stderr=False)
        output: Any = self._api.exec_start(reader["Id"])
        return parse_counters(output.decode(errors="replace"))


def _time_of(text: str) -> datetime:
    return TypeAdapter(datetime).validate_python(text)
