"""Lets a container start only when its memory is there. Builds queue rather than overcommit."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from builder.containers.capacity import remedies
from builder.containers.capacity.measuring import Capacity, measure_capacity
from builder.containers.engine.client import Engine
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.engine.failures import FREE_DISK
from builder.support.errors import NotEnoughMemoryError, SetupError
from builder.support.locks import engine_lock
from builder.support.progress import Progress
from builder.support.units import GIB, format_memory

DISK_FOR_IMAGE = 4 * GIB  # While an image is made, the engine holds its files twice.
DISK_FOR_BUILD = 1 * GIB
_QUEUE_POLL_SECONDS = 2


def require_memory(engine: Engine, capacity: Capacity, needed: int) -> None:
    if capacity.free_alone < needed:
        free = max(0, capacity.free_alone)
        raise NotEnoughMemoryError(
            f"Not enough memory: even with one job this build needs {format_memory(needed)}, and "
            f"the engine has {format_memory(free)} free of {format_memory(engine.facts.memory)}.",
            remedies.enlarge_engine(engine.facts, needed, free, capacity.enclosing_limit),
        )


def require_disk(engine: Engine, capacity: Capacity, *, has_image: bool) -> None:
    # containerd keeps each image packed as well as unpacked.
    for_image = DISK_FOR_IMAGE * 3 // 2 if engine.facts.uses_containerd_store else DISK_FOR_IMAGE
    needed = DISK_FOR_BUILD + (0 if has_image else for_image)
    if capacity.free_disk is not None and capacity.free_disk < needed:
        raise SetupError(
            f"Not enough disk: this build needs {format_memory(needed)} on the engine's disk, "
            f"which has {format_memory(capacity.free_disk)} free.",
            FREE_DISK,
        )


def admission_lock(engine: Engine, progress: Progress) -> AbstractContextManager[object]:
    """Return the lock without which no build on this machine may create its container."""
    return engine_lock(engine.facts.id, "engine's memory", progress.note)


@contextmanager
def admitted(
    engine: Engine,
    image: str,
    progress: Progress,
    *,
    needed: int,
    limit: int | None,
    spec_for: Callable[[Capacity], ContainerSpec],
) -> Iterator[tuple[Container, Capacity]]:
    """Yield a container that fits beside our other builds, and the capacity that it was sized for.

    `needed` is the least memory that will do, and `limit` is what the user asked for, if anything.

    The container itself is the reservation: its limit counts against others from its creation to
    its removal, so a killed process leaves no ledger to repair.
    """
    with ExitStack() as stack:
        with admission_lock(engine, progress):
            capacity = _wait_for_room(engine, image, progress, needed, limit)
            container = stack.enter_context(engine.container(spec_for(capacity)))
        for warning in container.warnings:
            progress.warn(f"the engine says: {warning}")
        yield container, capacity


def _wait_for_room(
    engine: Engine, image: str, progress: Progress, needed: int, limit: int | None
) -> Capacity:
    announced = False
    while True:
        engine.remove_orphans()
        capacity = measure_capacity(engine, image)
        require_memory(engine, capacity, needed)
        # Waiting cannot bring more than the other builds hold, whatever the user asked for.
        worth_waiting_for = min(limit or needed, capacity.free_alone)
        if capacity.free >= worth_waiting_for:
            return capacity
        if not announced:
            held = format_memory(capacity.free_alone - capacity.free)
            progress.note(f"Waiting for memory: other builds hold {held}")
            announced = True
        time.sleep(_QUEUE_POLL_SECONDS)
