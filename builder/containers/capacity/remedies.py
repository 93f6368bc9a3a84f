"""How to give the engine more memory, on each kind of machine."""

import math

from builder.containers.engine.facts import EngineFacts
from builder.support.units import GIB, format_memory


def enlarge_engine(
    facts: EngineFacts, needed: int, free: int, enclosing_limit: int | None = None
) -> str:
    """Return the remedy that fits the kind of machine that the engine seems to be on."""
    if enclosing_limit:
        return (
            f"The engine runs in a control group limited to {format_memory(enclosing_limit)}. "
            f"Raise that limit (the outer container's --memory, or systemd's MemoryMax) by "
            f"{format_memory(needed - free)}."
        )
    # What the machine already holds stays, and the build comes on top.
    in_use = facts.memory - free
    gigabytes = math.ceil((in_use + needed) / GIB) + 1
    if "microsoft" in facts.kernel.lower():
        return (
            "WSL 2 gives Linux only part of the computer's memory. Put these lines in "
            "%UserProfile%\\.wslconfig, then run `wsl --shutdown`:\n"
            f"  [wsl2]\n  memory={gigabytes}GB"
        )
    if facts.is_docker_desktop:
        return (
            f"In Docker Desktop, set Settings > Resources > Memory limit to {gigabytes} GB or more."
        )
    if facts.is_colima:
        return f"Run `colima stop`, then `colima start --memory {gigabytes}`."
    if facts.is_podman_machine:
        return (
            f"Run `podman machine stop`, `podman machine set --memory {gigabytes * 1024}` "
            "and `podman machine start`."
        )
    return (
        f"Free {format_memory(needed - free)} by stopping other programs or containers "
        "(`docker stats` lists them), or set DOCKER_HOST to a larger machine."
    )
