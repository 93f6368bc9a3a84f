"""What the engine can really give a build."""

import json
import math
import os
import platform
import shutil
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from builder.containers.engine.client import Engine, EngineFacts, MemoryUser
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files
from builder.guest import cgroup
from builder.support.units import MIB

_SYSTEM_ESTIMATE = 512 * MIB  # an engine VM's own needs, until there is an image to measure with
_PROBE_MEMORY = 64 * MIB


@dataclass(frozen=True)
class Capacity:
    free: int  # now
    free_alone: int  # once our other builds have ended
    cpus: int
    free_disk: int | None  # None if it cannot be seen from here
    enclosing_limit: int | None = None


@dataclass(frozen=True)
class MachineResources:
    """What the engine's machine reports, with every running container already taken off."""

    available: int
    free_disk: int | None
    cpu_quota: float | None = None
    enclosing_limit: int | None = None


def measure_capacity(engine: Engine, image: str | None) -> Capacity:
    """`image`, if the engine has one of ours, lets us look inside a remote engine or a VM."""
    facts, tenants = engine.facts, engine.tenants()
    if _is_local(facts):
        machine = _local_machine(facts)
    elif image:
        machine = _probed_machine(engine, image)
    else:
        machine = MachineResources(
            facts.memory - _SYSTEM_ESTIMATE - sum(t.used for t in tenants), None
        )
    return capacity_of(machine, tenants, facts.cpus)


def capacity_of(machine: MachineResources, tenants: Sequence[MemoryUser], cpus: int) -> Capacity:
    # One of our builds holds its whole limit, even before it has grown into it.
    ours = [tenant for tenant in tenants if tenant.reserved]
    alone = machine.available + sum(tenant.used for tenant in ours)
    return Capacity(
        free=alone - sum(tenant.reserved for tenant in ours),
        free_alone=alone,
        cpus=min(cpus, math.ceil(machine.cpu_quota or cpus)),
        free_disk=machine.free_disk,
        enclosing_limit=machine.enclosing_limit,
    )


def enclosed_machine(
    available: int, free_disk: int | None, group: str, mount: Path = cgroup.MOUNT
) -> MachineResources:
    """The machine as the control groups around `group` narrow it."""
    limit = None
    for state in map(cgroup.memory_state, cgroup.folders("memory", group, mount)):
        if state.limit is not None and state.limit - state.used < available:
            available, limit = state.limit - state.used, state.limit
    quotas = filter(None, map(cgroup.cpu_quota, cgroup.folders("cpu", group, mount)))
    return MachineResources(available, free_disk, min(quotas, default=None), limit)


def _is_local(facts: EngineFacts) -> bool:
    return (facts.hostname, facts.kernel) == (socket.gethostname(), platform.release())


def _local_machine(facts: EngineFacts) -> MachineResources:
    free_disk = None
    with suppress(OSError):
        free_disk = shutil.disk_usage(facts.data_folder).free
    return enclosed_machine(psutil.virtual_memory().available, free_disk, _parent_group(facts))


def _parent_group(facts: EngineFacts) -> str:
    """Where the engine puts its containers by default."""
    if facts.rootless:
        return f"user.slice/user-{os.getuid()}.slice/user@{os.getuid()}.service"
    systemd = facts.cgroup_driver == "systemd"
    if facts.product.startswith("Podman"):
        return "machine.slice" if systemd else "libpod_parent"
    return "system.slice" if systemd else "docker"


def _probed_machine(engine: Engine, image: str) -> MachineResources:
    with engine.container(ContainerSpec(image, guest_command("probe"), _PROBE_MEMORY)) as probe:
        probe.send(guest_files({}))
        return MachineResources(**json.loads("".join(probe.run())))
