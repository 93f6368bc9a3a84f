"""What the engine can really give a build."""

import math
import os
import platform
import shutil
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from builder.containers.engine.client import Engine
from builder.containers.engine.container import WORK, ContainerSpec
from builder.containers.engine.containers import ContainerMemory
from builder.containers.engine.facts import EngineFacts
from builder.containers.guest_programs import guest_command, guest_files, raise_for_traceback
from builder.guest import cgroup
from builder.guest.messages import decode
from builder.guest.probe import ProbeAnswer, ProbeJob
from builder.support.units import MIB

# An engine's VM is taken to need this much for itself, until there is an image to measure with.
_SYSTEM_ESTIMATE = 512 * MIB
_PROBE_MEMORY = 64 * MIB
# The system's containerd keeps images here, and Docker does not report the folder.
_CONTAINERD_FOLDER = "/var/lib/containerd"


@dataclass(frozen=True)
class Capacity:
    free: int  # This much memory is free now.
    free_alone: int  # This much will be free once our other builds have ended.
    cpus: int
    free_disk: int | None  # It is None if the disk cannot be seen from here.
    enclosing_limit: int | None = None  # It is set if a control group is what limits `free`.


@dataclass(frozen=True)
class MachineResources:
    """What the engine's machine reports, with every running container already taken off."""

    available: int
    free_disk: int | None
    cpu_quota: float | None = None
    enclosing_limit: int | None = None


def measure_capacity(engine: Engine, image: str | None) -> Capacity:
    """`image`, if the engine has one of ours, lets us look inside a remote engine or a VM."""
    facts = engine.facts
    containers = engine.containers.memory_held()
    if _is_local(facts):
        machine = _local_machine(facts)
    elif image:
        machine = probe_machine(engine, image)
    else:
        machine = _estimated_machine(facts, containers)
    return capacity_of(machine, containers, facts.cpus)


def capacity_of(
    machine: MachineResources, containers: Sequence[ContainerMemory], cpus: int
) -> Capacity:
    # One of our builds holds its whole limit, even before it has grown into it.
    ours = [container for container in containers if container.reserved]
    free_alone = machine.available + sum(container.used for container in ours)
    return Capacity(
        free=free_alone - sum(container.reserved for container in ours),
        free_alone=free_alone,
        cpus=min(cpus, math.ceil(machine.cpu_quota or cpus)),
        free_disk=machine.free_disk,
        enclosing_limit=machine.enclosing_limit,
    )


def enclosed_machine(
    available: int, free_disk: int | None, group: str, mount: Path = cgroup.MOUNT
) -> MachineResources:
    """Narrow the machine's resources to what the control groups around `group` allow."""
    tightest_limit = None
    for folder in cgroup.folders("memory", group, mount):
        memory = cgroup.memory_state(folder)
        if memory.limit is not None and memory.limit - memory.used < available:
            available = memory.limit - memory.used
            tightest_limit = memory.limit
    quotas = [cgroup.cpu_quota(folder) for folder in cgroup.folders("cpu", group, mount)]
    tightest_quota = min((quota for quota in quotas if quota), default=None)
    return MachineResources(available, free_disk, tightest_quota, tightest_limit)


def probe_machine(engine: Engine, image: str) -> MachineResources:
    with engine.container(ContainerSpec(image, guest_command("probe"), _PROBE_MEMORY)) as probe:
        probe.send(guest_files(ProbeJob([WORK, "/"])))
        output = "\n".join(probe.run())
        raise_for_traceback("probe", probe.wait().code, output)
    answer = decode(ProbeAnswer, output)
    return MachineResources(answer.available_memory, answer.free_disk)


def _estimated_machine(
    facts: EngineFacts, containers: Sequence[ContainerMemory]
) -> MachineResources:
    used = _SYSTEM_ESTIMATE + sum(container.used for container in containers)
    return MachineResources(facts.memory - used, free_disk=None)


def _is_local(facts: EngineFacts) -> bool:
    return (facts.hostname, facts.kernel) == (socket.gethostname(), platform.release())


def _local_machine(facts: EngineFacts) -> MachineResources:
    available = psutil.virtual_memory().available
    return enclosed_machine(available, _free_local_disk(facts), _parent_group(facts))


def _free_local_disk(facts: EngineFacts) -> int | None:
    """Measure the fullest of the disks that hold the engine's volumes and its images."""
    folders = [facts.data_folder]
    if facts.uses_containerd_store and not facts.rootless:
        folders.append(_CONTAINERD_FOLDER)
    free = []
    for folder in folders:
        with suppress(OSError):  # The folder may be closed to this user.
            free.append(shutil.disk_usage(folder).free)
    return min(free, default=None)


def _parent_group(facts: EngineFacts) -> str:
    """Return the control group in which the engine puts its containers by default."""
    if sys.platform == "linux" and facts.rootless:
        return f"user.slice/user-{os.getuid()}.slice/user@{os.getuid()}.service"
    systemd = facts.cgroup_driver == "systemd"
    if facts.is_podman:
        return "machine.slice" if systemd else "libpod_parent"
    return "system.slice" if systemd else "docker"
