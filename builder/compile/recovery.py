"""What a run teaches about memory. The next attempt is simply planned with the lesson."""

from builder.compile.diagnosis import Cause
from builder.compile.evidence import Evidence
from builder.planning.memory.budget import Budget, memory_needed
from builder.planning.memory.profile import MemoryProfile

MAX_ATTEMPTS = 4


def with_measured_peaks(
    profile: MemoryProfile, budget: Budget, evidence: Evidence
) -> MemoryProfile:
    """Raise the profile to the peaks that were seen in a run under this budget."""
    peaks = evidence.peaks
    return profile.raised(
        compile=peaks["compile"],
        link=peaks["link"],
        server_overhead=peaks["server"] - budget.profile.heap,
    )


def revised_profile(budget: Budget, evidence: Evidence, cause: Cause | None) -> MemoryProfile:
    """Raise the profile to the peaks that were seen, and to those that a failure implies."""
    profile = with_measured_peaks(budget.profile, budget, evidence)
    if cause is None or not cause.is_memory:
        return profile
    if cause is Cause.HEAP_EXHAUSTED:
        return profile.raised(heap=2 * profile.heap)
    if budget.needed > budget.limit:
        return profile  # Running more jobs than we advised says nothing against our figures.

    # A killed process never reached its peak, so assume enough that this budget is not tried again.
    if cause is Cause.LINKER_KILLED:
        return _with_larger_link(profile, budget)
    return _with_larger_compile(profile, budget)


def _with_larger_link(profile: MemoryProfile, failed: Budget) -> MemoryProfile:
    """Give the link all that the budget had to spare, and half a compile more."""
    spare = max(0, failed.limit - memory_needed(profile, failed.jobs))
    return profile.raised(link=profile.link + spare + profile.compile // 2)


def _with_larger_compile(profile: MemoryProfile, failed: Budget) -> MemoryProfile:
    """Make room for only half the jobs or, if there was a single job, ask a quarter more for it."""
    room_for_compiles = failed.limit - memory_needed(profile, jobs=0)
    if failed.jobs == 1:
        return profile.raised(compile=max(room_for_compiles, profile.compile) * 5 // 4)
    return profile.raised(compile=room_for_compiles // (failed.jobs // 2))
