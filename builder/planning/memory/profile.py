"""How much memory each part of a build takes: the figures that ship with the program."""

from dataclasses import dataclass, replace

from builder.support.units import MIB
from builder.toolchain.pins import memory_peaks


@dataclass(frozen=True)
class MemoryProfile:
    heap: int
    server_overhead: int
    compile: int
    link: int

    def raised(self, **sizes: int) -> "MemoryProfile":
        """Peaks only rise: a build with a warm cache skips the heavy compiles."""
        return replace(self, **{part: max(getattr(self, part), n) for part, n in sizes.items()})


def shipped_profile(build_type: str) -> MemoryProfile:
    peaks = memory_peaks(build_type)
    return MemoryProfile(
        heap=peaks.heap * MIB,
        server_overhead=peaks.server_overhead * MIB,
        compile=peaks.compile * MIB,
        link=peaks.link * MIB,
    )
