"""Reads a control group's memory and CPU files, in version 1 or 2."""

from dataclasses import dataclass
from pathlib import Path

MOUNT = Path("/sys/fs/cgroup")
_NO_LIMIT_V1 = 1 << 60  # version 1 writes "no limit" as a number above this


@dataclass(frozen=True)
class MemoryState:
    limit: int | None
    used: int  # what the kernel cannot reclaim without swap; page cache is left out
    oom_kills: int | None  # None if the kernel does not count them
    refaults: int  # pages that were evicted and then needed again


def is_version_2(mount: Path = MOUNT) -> bool:
    return (mount / "cgroup.controllers").exists()


def own_path(controller: str, membership: str, mount: Path = MOUNT) -> str:
    """This process's group, from the text of /proc/self/cgroup."""
    wanted = "" if is_version_2(mount) else controller
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        if wanted in controllers.split(","):
            return path
    return "/"


def folders(controller: str, path: str, mount: Path = MOUNT) -> list[Path]:
    """The visible groups from `path` up to the root. A container sees its own as the root."""
    root = mount if is_version_2(mount) else mount / controller
    group = root / path.lstrip("/")
    return [f for f in (group, *group.parents) if f.is_relative_to(root) and f.is_dir()]


def memory_state(folder: Path) -> MemoryState:
    stat = _counters(folder / "memory.stat")
    if (folder / "memory.events").exists():
        limit = _text(folder / "memory.max")
        return MemoryState(
            limit=int(limit) if limit.isdigit() else None,
            used=stat.get("anon", 0) + stat.get("shmem", 0),
            oom_kills=_counters(folder / "memory.events").get("oom_kill"),
            refaults=stat.get("workingset_refault_file", stat.get("workingset_refault", 0)),
        )
    ceiling = stat.get("hierarchical_memory_limit", _NO_LIMIT_V1)
    return MemoryState(
        limit=ceiling if ceiling < _NO_LIMIT_V1 else None,
        used=stat.get("total_rss", 0) + stat.get("total_shmem", 0),
        oom_kills=_counters(folder / "memory.oom_control").get("oom_kill"),
        refaults=stat.get("total_workingset_refault_file", stat.get("total_pgmajfault", 0)),
    )


def own_memory_state() -> MemoryState:
    visible = folders("memory", own_path("memory", _text(Path("/proc/self/cgroup"))))
    return memory_state(visible[0] if visible else MOUNT)


def own_cpu_seconds() -> float | None:
    """The processor time that this process's group has used."""
    visible = folders("cpuacct", own_path("cpuacct", _text(Path("/proc/self/cgroup"))))
    for folder in visible[:1]:
        if (nanoseconds := _text(folder / "cpuacct.usage")).isdigit():
            return round(int(nanoseconds) / 1e9, 1)
        if microseconds := _counters(folder / "cpu.stat").get("usage_usec"):
            return round(microseconds / 1e6, 1)
    return None


def cpu_quota(folder: Path) -> float | None:
    """How many processors' worth of time the group may use."""
    fields = _text(folder / "cpu.max").split() or [
        _text(folder / "cpu.cfs_quota_us"),
        _text(folder / "cpu.cfs_period_us"),
    ]
    return int(fields[0]) / int(fields[1]) if fields[0].isdigit() else None


def _counters(path: Path) -> dict[str, int]:
    rows = (line.split() for line in _text(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdigit()}


def _text(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
