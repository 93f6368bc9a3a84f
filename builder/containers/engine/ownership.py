"""Labels that tie containers and volumes to the process that made them."""

import os
import socket
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

OURS = "tflite-builder"
"""This label marks all that this program makes in an engine. It also starts their names."""

_MACHINE = f"{OURS}.machine"
_PROCESS = f"{OURS}.process"


def unique_name() -> str:
    return f"{OURS}-{uuid.uuid4().hex[:12]}"


def owner_labels() -> dict[str, str]:
    return {OURS: "", _MACHINE: _machine(), _PROCESS: _identity(os.getpid()) or ""}


def no_owner_labels() -> dict[str, str]:
    """An image takes the labels of the container that it is made from, unless these blank them."""
    return {_MACHINE: "", _PROCESS: ""}


def is_from_another_machine(labels: Mapping[str, str]) -> bool:
    """A user's own container has no owner, though it has our other labels if its image is ours."""
    return labels.get(_MACHINE, "") not in ("", _machine())


def is_orphan(labels: Mapping[str, str]) -> bool:
    """Say whether the owner is known to be dead. Another machine's processes cannot be seen."""
    if labels.get(_MACHINE) != _machine():
        return False
    owner = labels[_PROCESS]
    pid, _, _start_time = owner.partition("@")
    return _identity(int(pid)) != owner


def _machine() -> str:
    """Name the scope in which a process ID means one thing."""
    namespace = ""
    with suppress(OSError):
        namespace = str(Path("/proc/self/ns/pid").readlink())
    return f"{socket.gethostname()} {namespace}"


def _identity(pid: int) -> str | None:
    """Name a running process by its ID and its start time, because IDs alone are reused."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        # Linux derives a start time from the boot time, which moves when the clock is set.
        started = process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
    except psutil.NoSuchProcess:
        return None
    return f"{pid}@{started:.2f}"
