"""One container: files in, lines out, files back."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import docker

from builder.containers.engine.archives import Files, packed, unpack
from builder.containers.engine.failures import EngineLostError, engine_call
from builder.containers.engine.ownership import no_owner_labels

WORK = "/work"
"""Each container has a scratch volume here. Inputs arrive in it, and it goes with the container."""

_SIGKILL_EXIT = 137
_WAIT_SECONDS = 60


@dataclass(frozen=True)
class ContainerSpec:
    image: str
    command: Sequence[str]
    memory: int
    volumes: Mapping[str, str] = field(default_factory=dict)  # Each name has its mount point.
    environment: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    capabilities: Sequence[str] = ()  # These are added to the engine's defaults.
    becomes_an_image: bool = False  # It then gets no proxy from the engine's own settings.


@dataclass(frozen=True)
class ContainerExit:
    code: int
    oom_killed: bool


class Container:
    def __init__(
        self, api: docker.APIClient, container_id: str, warnings: list[str], *, is_podman: bool
    ) -> None:
        self._api = api
        self.id = container_id
        self.warnings = warnings
        self._is_podman = is_podman

    def send(self, files: Files) -> None:
        with packed(files) as archive, engine_call("copying files into the container"):
            self._api.put_archive(self.id, WORK, archive)

    def run(self) -> Iterator[str]:
        """Start the container and yield its output by the line, until it ends."""
        with engine_call("running the container"):
            self._api.start(self.id)
            unfinished_line = b""
            for frame in self._output():
                *lines, unfinished_line = (unfinished_line + frame).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            if unfinished_line:
                yield unfinished_line.decode(errors="replace")

    def _output(self) -> Iterator[bytes]:
        bytes_seen = 0
        for frame in self._api.logs(self.id, stream=True, follow=True):
            bytes_seen += len(frame)
            yield frame
        # Podman can stop following a log when the container ends, before it has read all of it.
        if self._is_podman:
            with suppress(docker.errors.NotFound):
                self._api.wait(self.id, timeout=_WAIT_SECONDS)
                yield self._api.logs(self.id)[bytes_seen:]

    def wait(self) -> ContainerExit:
        """Return how the container ended, once its output has."""
        with engine_call("running the container"):
            try:
                code = self._api.wait(self.id, timeout=_WAIT_SECONDS)["StatusCode"]
                state = self._api.inspect_container(self.id)["State"]
            except docker.errors.NotFound:  # Someone has run `docker rm --force` on it.
                return ContainerExit(_SIGKILL_EXIT, oom_killed=False)
        if state["Running"]:  # A broken connection looks like the end of the output.
            raise EngineLostError("running the container")
        return ContainerExit(code, state["OOMKilled"])

    def fullness(self) -> float:
        """Return the share of its limit that the container uses, as seen from outside."""
        with engine_call("running the container"):
            try:
                memory = self._api.stats(self.id, stream=False).get("memory_stats", {})
            except docker.errors.NotFound:
                return 0
        limit = memory.get("limit")
        used = anonymous_memory(memory.get("stats") or {})
        if used is None:
            # Podman gives only the total, and a starved container could not be asked for more.
            used = int(memory.get("usage", 0))
        return used / int(limit) if limit else 0

    def fetch(self, folder: str, destination: Path) -> None:
        """Copy out a folder of the scratch volume."""
        with engine_call("copying files out of the container"):
            chunks, _ = self._api.get_archive(self.id, f"{WORK}/{folder}")
            unpack(chunks, destination)

    def commit(self, labels: Mapping[str, str]) -> str:
        """Make an image of the container's files, but for those in its volumes. Return its ID."""
        all_labels = {**no_owner_labels(), **labels}
        changes = [f"LABEL {name}={json.dumps(value)}" for name, value in all_labels.items()]
        with engine_call("saving a container as an image"):
            return str(self._api.commit(self.id, changes=[*changes, 'CMD ["bash"]'])["Id"])


def anonymous_memory(counters: Mapping[str, int]) -> int | None:
    """Leave out the page cache, which the kernel would give up."""
    for name in ("anon", "total_rss"):  # These are its names in cgroup v2 and v1.
        if name in counters:
            return counters[name]
    return None
