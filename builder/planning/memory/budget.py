"""A build's memory is the sum of Bazel's JVM, one compile for each job, the link and a margin."""

import math
from dataclasses import dataclass

from builder.planning.memory.profile import MemoryProfile
from builder.recipe.schema import Recipe
from builder.recipe.values import parse_jobs, parse_memory
from builder.support.errors import NotEnoughMemoryError
from builder.support.units import MIB, format_memory

MARGIN = 224 * MIB
"""This holds the compiler's and the JVM's own code, which must stay in memory, and small tools."""

# When the limit is ours to choose, it is this many times the need, to leave room for page cache.
_HEADROOM = 1.5


@dataclass(frozen=True)
class ResourceRequest:
    """The user has fixed these. None leaves the choice to us."""

    memory: int | None = None
    jobs: int | None = None


def resource_request(recipe: Recipe, memory: str | None, jobs: str | None) -> ResourceRequest:
    """Combine --memory and --jobs with the recipe. A flag wins, even when it says auto."""
    return ResourceRequest(
        memory=recipe.resources.memory if memory is None else parse_memory(memory),
        jobs=recipe.resources.jobs if jobs is None else parse_jobs(jobs),
    )


@dataclass(frozen=True)
class Budget:
    """A build runs this many jobs in a container that is limited to this many bytes."""

    profile: MemoryProfile
    limit: int
    jobs: int

    @property
    def needed(self) -> int:
        return memory_needed(self.profile, self.jobs)

    def parts(self) -> dict[str, int]:
        """Label each term of the sum, as `plan` shows them."""
        profile = self.profile
        jvm_label = f"Bazel's JVM ({format_memory(profile.heap)} of heap)"
        compiles_label = f"{count_jobs(self.jobs)} x {format_memory(profile.compile)}"
        return {
            jvm_label: profile.heap + profile.server_overhead,
            compiles_label: self.jobs * profile.compile,
            "the link": profile.link,
            "margin": MARGIN,
        }


def memory_needed(profile: MemoryProfile, jobs: int = 1) -> int:
    return profile.heap + profile.server_overhead + jobs * profile.compile + profile.link + MARGIN


def jobs_that_fit(profile: MemoryProfile, memory: int) -> int:
    return (memory - memory_needed(profile, jobs=0)) // profile.compile


def size_build(
    profile: MemoryProfile, request: ResourceRequest, *, available: int, cpus: int
) -> Budget:
    """Use all the cores that memory allows, in a limit that leaves the rest to others."""
    ceiling = min(request.memory or available, available)
    jobs = request.jobs or max(1, min(cpus, jobs_that_fit(profile, ceiling)))
    wanted = request.memory or int(memory_needed(profile, jobs) * _HEADROOM)
    whole_mebibytes = min(wanted, ceiling) // MIB
    return Budget(profile, whole_mebibytes * MIB, jobs)


def require_limit(needed: int, limit: int | None) -> None:
    """Refuse a limit of the user's in which even one job cannot fit."""
    if limit is not None and limit < needed:
        raise NotEnoughMemoryError(
            f"Not enough memory: even with one job this build needs {format_memory(needed)}, "
            f"and the limit is {format_memory(limit)}.",
            raise_the_limit(needed),
        )


def raise_the_limit(needed: int) -> str:
    """Return the remedy for a limit that is too low."""
    return (
        f"Raise --memory (or resources.memory) to at least {math.ceil(needed / MIB)}m, "
        "or leave it out."
    )


def count_jobs(jobs: int) -> str:
    return "1 job" if jobs == 1 else f"{jobs} jobs"
