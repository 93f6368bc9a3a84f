"""How much memory each part of a build takes: the figures that ship with the program."""

from dataclasses import dataclass, fields, replace

from builder.pins import memory_pins
from builder.units import MIB


@dataclass(frozen=True)
class Profile:
    heap: int
    server_overhead: int
    compile: int
    link: int

    def raised(self, **sizes: int) -> "Profile":
        """Peaks only rise: a build with a warm cache skips the heavy compiles."""
        return replace(self, **{part: max(getattr(self, part), n) for part, n in sizes.items()})


def shipped_profile(name: str) -> Profile:
    sizes = memory_pins()[name]
    return Profile(**{part.name: sizes[part.name] * MIB for part in fields(Profile)})
