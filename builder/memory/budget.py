"""The arithmetic: Bazel's JVM + jobs x one compile + the link + a margin."""

import math
from dataclasses import dataclass

from builder.errors import NotEnoughMemoryError
from builder.memory.profile import Profile
from builder.units import MIB, format_memory

MARGIN = 224 * MIB
"""The compiler's and the JVM's own code, which must stay in memory, and the small helpers."""

_HEADROOM = 1.5  # for page cache, when the limit is ours to choose


@dataclass(frozen=True)
class Request:
    """What the user fixed. None leaves the choice to us."""

    memory: int | None = None
    jobs: int | None = None


@dataclass(frozen=True)
class Budget:
    profile: Profile
    limit: int
    jobs: int

    @property
    def needed(self) -> int:
        return memory_needed(self.profile, self.jobs)

    def parts(self) -> dict[str, int]:
        profile = self.profile
        return {
            f"Bazel's JVM ({format_memory(profile.heap)} of heap)": (
                profile.heap + profile.server_overhead
            ),
            f"{count_jobs(self.jobs)} x {format_memory(profile.compile)}": self.jobs
            * profile.compile,
            "the link": profile.link,
            "margin": MARGIN,
        }


def memory_needed(profile: Profile, jobs: int = 1) -> int:
    return profile.heap + profile.server_overhead + jobs * profile.compile + profile.link + MARGIN


def jobs_that_fit(profile: Profile, memory: int) -> int:
    return (memory - memory_needed(profile, jobs=0)) // profile.compile


def size_build(profile: Profile, request: Request, *, available: int, cpus: int) -> Budget:
    """All the cores that memory allows, in a limit that leaves the rest to others."""
    ceiling = min(request.memory or available, available)
    jobs = request.jobs or max(1, min(cpus, jobs_that_fit(profile, ceiling)))
    wanted = request.memory or int(memory_needed(profile, jobs) * _HEADROOM)
    return Budget(profile, min(wanted, ceiling) // MIB * MIB, jobs)


def require_limit(needed: int, limit: int | None) -> None:
    """Refuse a limit of the user's in which even one job cannot fit."""
    if limit is not None and limit < needed:
        raise NotEnoughMemoryError(
            f"Not enough memory: even with one job this build needs {format_memory(needed)}, "
            f"and the limit is {format_memory(limit)}.",
            raise_the_limit(needed),
        )


def raise_the_limit(needed: int) -> str:
    return (
        f"Raise --memory (or resources.memory) to at least {math.ceil(needed / MIB)}m, "
        "or leave it out."
    )


def count_jobs(jobs: int) -> str:
    return "1 job" if jobs == 1 else f"{jobs} jobs"
