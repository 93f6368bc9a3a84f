"""One container: files in, lines out, files back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import docker

from builder.containers.engine.archives import Files, packed, unpack
from builder.containers.engine.failures import EngineLostError, engine_call

WORK = "/work"
"""Each container's scratch volume. Inputs arrive in it, and it goes when the container does."""


@dataclass(frozen=True)
class ContainerSpec:
    image: str
    command: Sequence[str]
    memory: int
    volumes: Mapping[str, str] = field(default_factory=dict)  # name to mount point
    environment: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    capabilities: Sequence[str] = ()  # beyond the engine's defaults


@dataclass(frozen=True)
class Exit:
    code: int
    oom_killed: bool


class Container:
    def __init__(self, api: docker.APIClient, container_id: str, warnings: list[str]) -> None:
        self._api = api
        self.id = container_id
        self.warnings = warnings

    def send(self, files: Files) -> None:
        with packed(files) as archive, engine_call("copying files into the container"):
            self._api.put_archive(self.id, WORK, archive)

    def run(self) -> Iterator[str]:
        """Start the container and yield its output by the line, until it ends."""
        with engine_call("running the container"):
            self._api.start(self.id)
            pending = b""
            for frame in self._api.logs(self.id, stream=True, follow=True):
                *lines, pending = (pending + frame).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            if pending:
                yield pending.decode(errors="replace")

    def wait(self) -> Exit:
        """How the container ended. A broken connection looks like the end of its output."""
        with engine_call("running the container"):
            try:
                code = self._api.wait(self.id, timeout=60)["StatusCode"]
                state = self._api.inspect_container(self.id)["State"]
            except docker.errors.NotFound:
                return Exit(137, oom_killed=False)  # `docker rm --force` from outside
        if state["Running"]:
            raise EngineLostError("running the container")
        return Exit(code, state["OOMKilled"])

    def fullness(self) -> float:
        """The share of its limit that the container uses, as the engine sees it from outside."""
        with engine_call("running the container"):
            try:
                memory = self._api.stats(self.id, stream=False).get("memory_stats", {})
            except docker.errors.NotFound:
                return 0
        # Anonymous memory, by its name in cgroup v2 or v1. Podman gives only the total.
        counters = memory.get("stats") or {}
        used = counters.get("anon", counters.get("total_rss", memory.get("usage", 0)))
        return float(used / memory["limit"]) if memory.get("limit") else 0

    def fetch(self, folder: str, destination: Path) -> None:
        """Copy out a folder of the scratch volume."""
        with engine_call("copying files out of the container"):
            chunks, _ = self._api.get_archive(self.id, f"{WORK}/{folder}")
            unpack(chunks, destination)
