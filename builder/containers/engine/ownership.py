"""Labels that tie containers and volumes to the process that made them."""

import os
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

OURS = "tflite-builder"
_MACHINE = f"{OURS}.machine"
_PROCESS = f"{OURS}.process"


def owner_labels() -> dict[str, str]:
    return {OURS: "", _MACHINE: _machine(), _PROCESS: _identity(os.getpid()) or ""}


def is_orphan(labels: Mapping[str, str]) -> bool:
    """Whether the owner is known to be dead. Another machine's processes cannot be seen."""
    if labels.get(_MACHINE) != _machine():
        return False
    owner = labels[_PROCESS]
    return _identity(int(owner.partition("@")[0])) != owner


def _machine() -> str:
    """The scope in which a process ID means one thing."""
    namespace = ""
    with suppress(OSError):
        namespace = str(Path("/proc/self/ns/pid").readlink())
    return f"{socket.gethostname()} {namespace}"


def _identity(pid: int) -> str | None:
    """A running process's ID and start time: IDs alone are reused."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        # Linux derives a start time from the boot time, which moves when the clock is set.
        started = process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
    except psutil.NoSuchProcess:
        return None
    return f"{pid}@{started:.2f}"
