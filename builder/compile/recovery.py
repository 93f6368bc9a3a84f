"""What a run teaches about memory. The next attempt is simply planned with the lesson."""

from builder.compile.diagnosis import Cause
from builder.compile.evidence import Evidence
from builder.planning.memory.budget import Budget, memory_needed
from builder.planning.memory.profile import MemoryProfile

MAX_ATTEMPTS = 4


def learn(budget: Budget, evidence: Evidence, cause: Cause | None) -> MemoryProfile:
    """The profile, raised to the peaks that were seen and to those that a failure implies."""
    peaks = evidence.peaks
    profile = budget.profile.raised(
        compile=peaks["compile"],
        link=peaks["link"],
        server_overhead=peaks["server"] - budget.profile.heap,
    )
    if cause is Cause.HEAP_EXHAUSTED:
        return profile.raised(heap=2 * profile.heap)
    if cause is None or not cause.is_memory or budget.needed > budget.limit:
        return profile  # more jobs than we advised says nothing against our figures

    # A killed process never reached its peak. Assume enough that this budget is not tried again:
    # half the jobs, or with a single job a larger limit.
    if cause is Cause.LINKER_KILLED:
        spare = budget.limit - memory_needed(profile, budget.jobs)
        return profile.raised(link=profile.link + max(0, spare) + profile.compile // 2)
    room = budget.limit - memory_needed(profile, jobs=0)
    if budget.jobs == 1:
        return profile.raised(compile=max(room, profile.compile) * 5 // 4)
    return profile.raised(compile=room // (budget.jobs // 2))
