"""A benchmark runs on the engine's machine or on a board. Each can run a shell script."""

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

_SSH_FAILED = 255  # ssh exits with this code for its own errors.
_MEMORY_NEEDED = 512 * MIB

_UNPACK_AND_RUN = " && ".join(
    [
        # A board's /tmp is often small, or forbids programs, so the home folder is used.
        'work=$(mktemp -d "$HOME/.tflite-builder-XXXXXX")',
        "trap 'rm -r \"$work\"' EXIT",
        'cd "$work"',
        "tar -xmf -",
        # The script's output shows whether it failed. The exit code is kept for the steps above.
        "{ sh script 2>&1; true; }",
    ]
)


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


@dataclass(frozen=True)
class Board:
    """A board is reached with the user's own `ssh`, so their keys and ~/.ssh/config apply."""

    name: str

    def __post_init__(self) -> None:
        # ssh would take a name that starts with a hyphen for an option.
        if not re.fullmatch(r"[^\s-]\S*", self.name):
            raise InputError(f"--host: {self.name!r} is not a host.", "Write USER@HOST.")

    def run(self, script: str, files: Files) -> str:
        remote_command = f"sh -c {shlex.quote(_UNPACK_AND_RUN)}"
        command = ["ssh", "-oBatchMode=yes", "--", self.name, remote_command]
        try:
            with packed({**files, "script": script.encode()}) as archive:
                finished = subprocess.run(command, stdin=archive, capture_output=True)
        except FileNotFoundError as error:
            raise SetupError("--host needs the ssh command.", "Install OpenSSH.") from error
        if finished.returncode == 0:
            return finished.stdout.decode(errors="replace")

        remedy = "It needs sh, tar and room for the models in its home folder."
        if finished.returncode == _SSH_FAILED:
            remedy = f"Check that `ssh {self.name}` logs in with no prompt."
        cause = finished.stderr.decode(errors="replace").strip()
        raise SetupError(f"Cannot run on {self.name}: {cause}", remedy)
