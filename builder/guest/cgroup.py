"""Reads a control group's memory and CPU files, in version 1 or 2."""

from dataclasses import dataclass
from pathlib import Path

MOUNT = Path("/sys/fs/cgroup")
_NO_LIMIT_V1 = 1 << 60  # Version 1 writes "no limit" as a number above this.


@dataclass(frozen=True)
class MemoryState:
    limit: int | None
    used: int  # Page cache is left out, because the kernel can reclaim it without swap.
    oom_kills: int | None  # It is None if the kernel does not count them.
    refaults: int  # This many pages were evicted and then needed again.


def is_version_2(mount: Path = MOUNT) -> bool:
    return (mount / "cgroup.controllers").exists()


def own_path(controller: str, membership: str, mount: Path = MOUNT) -> str:
    """Find this process's group in the text of /proc/self/cgroup."""
    # Version 2 has one hierarchy for all controllers, and its line names none.
    wanted = "" if is_version_2(mount) else controller
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        if wanted in controllers.split(","):
            return path
    return "/"


def folders(controller: str, path: str, mount: Path = MOUNT) -> list[Path]:
    """List the visible groups from `path` up to the root. A container sees its own as the root."""
    root = mount if is_version_2(mount) else mount / controller
    group = root / path.lstrip("/")
    lineage = (group, *group.parents)
    return [folder for folder in lineage if folder.is_relative_to(root) and folder.is_dir()]


def memory_state(folder: Path) -> MemoryState:
    if (folder / "memory.events").exists():
        return _memory_state_v2(folder)
    return _memory_state_v1(folder)


def own_memory_state() -> MemoryState:
    return memory_state(_own_folder("memory") or MOUNT)


def own_cpu_seconds() -> float | None:
    """Return the processor time that this process's group has used, if the kernel says."""
    folder = _own_folder("cpuacct")
    if folder is None:
        return None
    if (nanoseconds := _text(folder / "cpuacct.usage")).isdigit():
        return round(int(nanoseconds) / 1e9, 1)
    if microseconds := _counters(folder / "cpu.stat").get("usage_usec"):
        return round(microseconds / 1e6, 1)
    return None


def cpu_quota(folder: Path) -> float | None:
    """Return how many processors' worth of time the group may use, or None if it has no limit."""
    if version_2_limit := _text(folder / "cpu.max"):
        quota, period = version_2_limit.split()
    else:
        quota = _text(folder / "cpu.cfs_quota_us")
        period = _text(folder / "cpu.cfs_period_us")
    return int(quota) / int(period) if quota.isdigit() else None


def parse_counters(text: str) -> dict[str, int]:
    rows = (line.split() for line in text.splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit()}


def _own_folder(controller: str) -> Path | None:
    membership = _text(Path("/proc/self/cgroup"))
    visible = folders(controller, own_path(controller, membership))
    return visible[0] if visible else None


def _memory_state_v2(folder: Path) -> MemoryState:
    stat = _counters(folder / "memory.stat")
    limit = _text(folder / "memory.max")
    return MemoryState(
        limit=int(limit) if limit.isdigit() else None,
        used=stat.get("anon", 0) + stat.get("shmem", 0),
        oom_kills=_counters(folder / "memory.events").get("oom_kill"),
        refaults=stat.get("workingset_refault_file", stat.get("workingset_refault", 0)),
    )


def _memory_state_v1(folder: Path) -> MemoryState:
    stat = _counters(folder / "memory.stat")
    limit = stat.get("hierarchical_memory_limit", _NO_LIMIT_V1)
    return MemoryState(
        limit=limit if limit < _NO_LIMIT_V1 else None,
        used=stat.get("total_rss", 0) + stat.get("total_shmem", 0),
        oom_kills=_counters(folder / "memory.oom_control").get("oom_kill"),
        refaults=stat.get("total_workingset_refault_file", stat.get("total_pgmajfault", 0)),
    )


def _counters(path: Path) -> dict[str, int]:
    return parse_counters(_text(path))


def _text(path: Path) -> str:
    """Read a missing file as empty, because each kernel has only some of these files."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""
