"""The machines that a benchmark can run on. Each runs a shell script beside some files."""

import re
import shlex
import subprocess
from dataclasses import dataclass
from typing import Protocol

from builder.containers.capacity.admission import admitted
from builder.containers.engine.archives import Files, packed
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.support.errors import InputError, SetupError
from builder.support.progress import Progress
from builder.support.units import MIB

_SSH_FAILED = 255
_NEEDED = 512 * MIB


class BenchMachine(Protocol):
    @property
    def name(self) -> str: ...

    def run(self, script: str, files: Files) -> str:
        """All that the script printed."""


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
            needed=_NEEDED,
            limit=None,
            spec_for=lambda room: ContainerSpec(self.image, ["sh", "script"], room.free),
        ) as (container, _):
            container.send({**files, "script": script.encode()})
            return "\n".join(container.run())


@dataclass(frozen=True)
class Board:
    """Reached with the user's own `ssh`, and so with their keys and ~/.ssh/config."""

    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\s-]\S*", self.name):
            raise InputError(f"--host: {self.name!r} is not a host.", "Write USER@HOST.")

    def run(self, script: str, files: Files) -> str:
        # In the home folder: a board's /tmp is often small, or forbids programs.
        remote = (
            'work=$(mktemp -d "$HOME/.tflite-builder-XXXXXX") && trap \'rm -r "$work"\' EXIT '
            '&& cd "$work" && tar -xmf - && { sh script 2>&1; true; }'
        )
        command = ["ssh", "-oBatchMode=yes", "--", self.name, f"sh -c {shlex.quote(remote)}"]
        try:
            with packed({**files, "script": script.encode()}) as archive:
                done = subprocess.run(command, stdin=archive, capture_output=True)
        except FileNotFoundError as error:
            raise SetupError("--host needs the ssh command.", "Install OpenSSH.") from error
        if done.returncode:
            raise SetupError(
                f"Cannot run on {self.name}: {done.stderr.decode(errors='replace').strip()}",
                f"Check that `ssh {self.name}` logs in with no prompt."
                if done.returncode == _SSH_FAILED
                else "It needs sh, tar and room for the models in its home folder.",
            )
        return done.stdout.decode(errors="replace")
