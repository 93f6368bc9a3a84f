"""A profile says how much memory each part of a build takes."""

from dataclasses import dataclass, replace

from builder.support.units import MIB
from builder.toolchain.pins import memory_peaks


@dataclass(frozen=True)
class MemoryProfile:
    """Each figure is a peak, in bytes."""

    heap: int
    """Bazel's server is given this much Java heap."""
    server_overhead: int
    """The server takes this much beyond its heap."""
    compile: int
    """The largest single compile takes this much."""
    link: int

    def raised(self, **sizes: int) -> "MemoryProfile":
        """Peaks only rise: a build with a warm cache skips the heavy compiles."""
        peaks = {part: max(getattr(self, part), size) for part, size in sizes.items()}
        return replace(self, **peaks)


def shipped_profile(build_type: str) -> MemoryProfile:
    """Return the figures that ship with the program, which serve until a build has measured."""
    peaks = memory_peaks(build_type)
    return MemoryProfile(
        heap=peaks.heap * MIB,
        server_overhead=peaks.server_overhead * MIB,
        compile=peaks.compile * MIB,
        link=peaks.link * MIB,
    )
