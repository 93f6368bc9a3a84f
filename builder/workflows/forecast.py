"""Works out, with no engine, how much memory and how many jobs a build would get."""

import os
from dataclasses import dataclass

import psutil

from builder.compile.memory_history import MemoryHistory
from builder.planning.memory.budget import (
    Budget,
    ResourceRequest,
    memory_needed,
    require_limit,
    size_build,
)
from builder.planning.plan import Plan
from builder.support.errors import NotEnoughMemoryError
from builder.support.units import format_memory


@dataclass(frozen=True)
class MemoryForecast:
    budget: Budget
    cpus: int
    history: MemoryHistory
    is_for_this_machine: bool


def forecast_memory(plan: Plan, request: ResourceRequest, cpus: int | None) -> MemoryForecast:
    """Whatever the request and `cpus` leave open is taken from this machine."""
    history = MemoryHistory(plan)
    profile = history.profile()
    needed = memory_needed(profile)
    available = request.memory or psutil.virtual_memory().available
    with history.explaining_refusals():
        require_limit(needed, request.memory)
        _require_free(needed, available)
    cpus = cpus or os.cpu_count() or 1
    budget = size_build(profile, request, available=available, cpus=cpus)
    return MemoryForecast(budget, cpus, history, is_for_this_machine=request.memory is None)


def _require_free(needed: int, available: int) -> None:
    if available < needed:
        raise NotEnoughMemoryError(
            f"Not enough memory: even with one job this build needs {format_memory(needed)}, and "
            f"this machine has {format_memory(available)} free.",
            "Close other programs, or plan for another machine with --memory.",
        )
