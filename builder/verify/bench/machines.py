"""A benchmark runs on the engine's machine or on a board. Each can run a shell script."""

from dataclasses import dataclass
from typing import Protocol

from builder.containers.capacity.admission import admitted
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.support.progress import Progress
from builder.support.units import MIB

_MEMORY_NEEDED = 512 * MIB


class BenchMachine(Protocol):
    @property
    def name(self) -> str: ...

    def run(self, script: str, files: Files) -> str:
        """Run the script in a folder that holds these files, and return all that it printed."""


@dataclass(frozen=True)
class EngineMachine:
    engine: Engine
    image: str
    progress: Progress

    @property
    def name(self) -> str:
        return self.engine.facts.hostname

    def run(self, script: str, files: Files) -> str:
        with admitted(
            self.engine,
            self.image,
            self.progress,
            needed=_MEMORY_NEEDED,
            limit=None,
            spec_for=lambda room: ContainerSpec(self.image, ["sh", "script"], room.free),
        ) as (container, _):
            container.send({**files, "script": script.encode()})
            return "\n".join(container.run())
