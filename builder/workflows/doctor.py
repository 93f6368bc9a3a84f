"""Asks the questions that a build would, and gives every answer rather than the first refusal."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from builder.containers.capacity.admission import require_disk, require_memory
from builder.containers.capacity.measuring import Capacity, measure_capacity
from builder.containers.engine.client import Engine, connect
from builder.containers.images.toolchain import existing_toolchain
from builder.planning.memory.budget import ResourceRequest, count_jobs, memory_needed, size_build
from builder.planning.memory.profile import shipped_profile
from builder.support.errors import BuilderError
from builder.support.units import format_memory
from builder.toolchain.ndk import find_ndk, missing_ndk
from builder.verify.proof.devices import attached_devices


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "note", "warning", "problem"]
    message: str
    remedy: str = ""
    exit_code: int = 0


def examine() -> Iterator[Finding]:
    try:
        with connect() as engine:
            yield from _examine_engine(engine)
    except BuilderError as error:
        yield _problem("engine", error)
    yield _ndk()
    yield _devices()


def _examine_engine(engine: Engine) -> Iterator[Finding]:
    facts = engine.facts
    summary = f"{facts.product} on {facts.operating_system}, {facts.arch}"
    yield Finding("engine", "ok", f"{summary}, cgroup v{facts.cgroup_version}")
    if not facts.limits_memory:
        yield Finding(
            "limits",
            "warning",
            "This engine cannot limit a container's memory.",
            "Use cgroup v2 with the memory controller delegated, or run it as root.",
        )
    image = existing_toolchain(engine)
    capacity = measure_capacity(engine, image)
    yield _finding_or_problem("memory", lambda: _memory(engine, capacity))
    yield _finding_or_problem("disk", lambda: _disk(engine, capacity, has_image=image is not None))
    yield _image(image)


def _finding_or_problem(subject: str, question: Callable[[], Finding]) -> Finding:
    try:
        return question()
    except BuilderError as error:
        return _problem(subject, error)


def _problem(subject: str, error: BuilderError) -> Finding:
    return Finding(subject, "problem", error.message, error.remedy, error.exit_code)


def _memory(engine: Engine, capacity: Capacity) -> Finding:
    profile = shipped_profile("slim")
    require_memory(engine, capacity, memory_needed(profile))
    budget = size_build(
        profile, ResourceRequest(), available=capacity.free_alone, cpus=capacity.cpus
    )
    return Finding(
        "memory",
        "ok",
        f"{format_memory(capacity.free_alone)} free of {format_memory(engine.facts.memory)}: "
        f"{count_jobs(budget.jobs)} on {capacity.cpus} processors",
    )


def _disk(engine: Engine, capacity: Capacity, *, has_image: bool) -> Finding:
    if capacity.free_disk is None:
        return Finding("disk", "note", "Not checked: it takes the image to see this engine's disk.")
    require_disk(engine, capacity, has_image=has_image)
    return Finding("disk", "ok", f"{format_memory(capacity.free_disk)} free")


def _image(image: str | None) -> Finding:
    if image:
        return Finding("image", "ok", image)
    remedy = "The first build makes it, or run `tflite-builder image build`."
    if not shutil.which("mmdebstrap"):
        remedy += "\nIf no registry is reachable, that needs `sudo apt-get install mmdebstrap`."
    return Finding("image", "note", "The toolchain image is not built yet.", remedy)


def _ndk() -> Finding:
    """A missing NDK is never a problem: few recipes need one, and they can ask for ours."""
    try:
        ndk = find_ndk(None, licence_accepted=False)
    except BuilderError as error:
        return Finding("ndk", "warning", error.message, error.remedy)
    if ndk is None:
        return Finding("ndk", "note", "ANDROID_NDK_HOME is not set.", missing_ndk().remedy)
    return Finding("ndk", "ok", f"{ndk.version} in {ndk.folder}")


def _devices() -> Finding:
    devices = attached_devices()
    if isinstance(devices, str):
        return Finding("device", "note", f"Runs on Android will be skipped: {devices}.")
    return Finding("device", "ok", ", ".join(device.serial for device in devices))
