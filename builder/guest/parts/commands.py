"""Runs the programs that an installation needs, and says how one failed."""

import subprocess
from pathlib import Path

_LINES_SHOWN = 6


class InstallError(Exception):
    """The network, an index or the disk is at fault, and not this program."""


def run(*command: str | Path) -> str:
    """Return what the command printed."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_lines = (done.stderr or done.stdout).strip().splitlines()[-_LINES_SHOWN:]
        raise InstallError("\n".join([f"{Path(command[0]).name} failed:", *last_lines]))
    return done.stdout
