"""Creates and removes containers, and measures the memory that all of them hold."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import docker
import docker.errors
from docker.types import LogConfig, Mount, Ulimit

from builder.containers.engine.container import WORK, Container, ContainerSpec, memory_in_use
from builder.containers.engine.facts import EngineFacts
from builder.containers.engine.failures import engine_call
from builder.containers.engine.ownership import OURS, is_orphan, owner_labels, unique_name
from builder.support.errors import SetupError
from builder.support.interrupts import uninterrupted

# Podman's defaults can exceed the host's hard limits, and then nothing starts.
_PODMAN_ULIMITS = [Ulimit(name=name, soft=16384, hard=16384) for name in ("nofile", "nproc")]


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
                created = self._api.create_container(
                    spec.image,
                    list(spec.command),
                    name=unique_name(),
                    labels=owner_labels(),
                    environment=dict(spec.environment),
                    working_dir=WORK,
                    volumes=[WORK],
                    use_config_proxy=spec.network,
                    host_config=self._host_config(spec, facts),
                )
                stack.callback(self._remove, created["Id"])
            yield Container(self._api, created["Id"], created.get("Warnings") or [])

    def remove_orphans(self) -> int:
        with engine_call("listing containers"):
            ours = self._api.containers(all=True, filters={"label": OURS})
        orphans = [container for container in ours if is_orphan(container["Labels"])]
        for container in orphans:
            self._remove(container["Id"])
        return len(orphans)

    def memory_held(self) -> list[ContainerMemory]:
        """Measure the running containers, and those of ours that are about to start."""
        held = []
        with engine_call("measuring other containers"):
            for container in self._api.containers(all=True):
                is_running = container["State"] in ("running", "paused")
                is_ours = OURS in (container["Labels"] or {})
                reserves_limit = is_ours and container["State"] != "exited"
                if not is_running and not reserves_limit:
                    continue
                with suppress(docker.errors.APIError, ValueError):  # It may end while we look.
                    reserved = self._memory_limit(container["Id"]) if reserves_limit else 0
                    used = self._memory_used(container["Id"]) if is_running else 0
                    held.append(ContainerMemory(used, reserved))
        return held

    def _host_config(self, spec: ContainerSpec, facts: EngineFacts) -> Any:
        return self._api.create_host_config(
            mem_limit=spec.memory,
            memswap_limit=spec.memory,  # This counts memory and swap together, so there is no swap.
            network_mode="host" if spec.network else "none",
            cap_add=list(spec.capabilities),
            mounts=[Mount(target, name) for name, target in spec.volumes.items()],
            # Output is read back through the log, which some engines send elsewhere by default.
            log_config=LogConfig(type="json-file"),
            ulimits=_PODMAN_ULIMITS if facts.is_podman else None,
        )

    def _remove(self, container_id: str) -> None:
        # If the engine is gone, the next run finds the container as an orphan.
        with uninterrupted(), suppress(SetupError), engine_call("removing a container"):
            self._api.remove_container(container_id, v=True, force=True)

    def _memory_limit(self, container_id: str) -> int:
        return int(self._api.inspect_container(container_id)["HostConfig"]["Memory"])

    def _memory_used(self, container_id: str) -> int:
        stats: Any = self._api.stats(container_id, stream=False, one_shot=True)
        return memory_in_use(stats.get("memory_stats") or {})
