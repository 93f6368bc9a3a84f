"""A program under qemu must not fail for reasons of qemu's own."""

from builder.containers.engine.container import ContainerSpec
from builder.support.units import GIB
from builder.toolchain.emulation import Target
from builder.toolchain.image_paths import TARGETS
from builder.toolchain.linux_targets import on_target
from builder.toolchain.platforms import PLATFORMS

GROW_THE_HEAP = """
import ctypes
sbrk = ctypes.CDLL(None).sbrk
sbrk.restype = ctypes.c_ssize_t
print("refused" if sbrk(2**30) == -1 else "grown")
"""


def test_the_heap_has_room_to_grow(engine, image):
    """glibc 2.28's malloc can abort if the heap is refused room, and later gets it."""
    platform = PLATFORMS["linux-aarch64"]
    prefix = f"{TARGETS}/aarch64/python3.11"
    start = on_target(Target(platform, engine.facts.arch), [f"{prefix}/lib"])
    command = [*start, f"{prefix}/bin/python3.11", "-c", GROW_THE_HEAP]
    with engine.container(ContainerSpec(image, command, GIB)) as container:
        assert [line.strip() for line in container.run()] == ["grown"]
