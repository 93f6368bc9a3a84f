"""Runs a shell script on a board, in a folder that is removed afterwards."""

import re
import shlex
import subprocess
from dataclasses import dataclass

from builder.containers.engine.archives import Files, packed
from builder.support.errors import InputError, SetupError

_SSH_FAILED = 255  # ssh exits with this code for its own errors.
_SECONDS_TO_CONNECT = 30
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


@dataclass(frozen=True)
class Board:
    """A board is reached with the user's own `ssh`, so their keys and ~/.ssh/config apply."""

    name: str

    def __post_init__(self) -> None:
        # ssh would take a name that starts with a hyphen for an option.
        if not re.fullmatch(r"[^\s-]\S*(?<!@)", self.name) or re.fullmatch(r"[^:]*:\d+", self.name):
            remedy = "Write USER@HOST. To use another port, give the host a name in ~/.ssh/config."
            raise InputError(f"--host: {self.name!r} is not a host.", remedy)

    def run(self, script: str, files: Files) -> str:
        """Run the script in a folder that holds these files, and return all that it printed."""
        return self.output_of(script, files).decode(errors="replace")

    def output_of(self, script: str, files: Files) -> bytes:
        remote_command = f"sh -c {shlex.quote(_UNPACK_AND_RUN)}"
        options = ["-oBatchMode=yes", f"-oConnectTimeout={_SECONDS_TO_CONNECT}"]
        command = ["ssh", *options, "--", self.name, remote_command]
        try:
            with packed({**files, "script": script.encode()}) as archive:
                finished = subprocess.run(command, stdin=archive, capture_output=True)
        except FileNotFoundError as error:
            raise SetupError("--host needs the ssh command.", "Install OpenSSH.") from error
        if finished.returncode == 0:
            return finished.stdout

        remedy = "It needs sh, tar and room for the models in its home folder."
        if finished.returncode == _SSH_FAILED:
            remedy = f"Check that `ssh {self.name}` logs in with no prompt."
        cause = finished.stderr.decode(errors="replace").strip()
        raise SetupError(f"Cannot run on {self.name}: {cause}", remedy)
