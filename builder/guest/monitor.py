"""Watches the container's memory for the supervisor, and tells when the build is thrashing."""

import os
import re
import shutil
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from . import cgroup
from .messages import emit
from .resident import ResidentCode, running_code
from .supervise_messages import BAZEL_PROGRESS, FULL_SHARE, ProcessPeaks, Sample, SupervisorJob

# Below this share of the limit no code is evicted, and locking it would only read more of it.
_TIGHT_SHARE = 0.5
_THRASHING_REFAULTS_PER_SECOND = 500
_SECONDS_BETWEEN_SAMPLES = 1

_ANONYMOUS_MEMORY = re.compile(r"RssAnon:\s+(\d+) kB")
_LINKERS = ("ld", "ld.lld", "lld", "ld.gold", "ld.bfd")

_Role = Literal["server", "compile", "link"]


class _Reading(NamedTuple):
    time: float
    memory: cgroup.MemoryState


class MemoryMonitor:
    def __init__(self, job: SupervisorJob) -> None:
        self._job = job
        self._resident_code = ResidentCode(job.lockable_code_bytes)
        self._peaks = ProcessPeaks(server=0, compile=0, link=0)
        self._most_used_since_sample = 0
        self._sampled: deque[_Reading] = deque()
        self._started_at = time.monotonic()
        self._progressed_at = self._started_at
        self._actions_done = ""

    def note_output(self, line: str) -> None:
        """Bazel repeats its progress line in a stall, so only a new count is progress."""
        progress = BAZEL_PROGRESS.match(line)
        if progress and progress["done"] != self._actions_done:
            self._actions_done = progress["done"]
            self._progressed_at = time.monotonic()

    def poll(self, *, force_sample: bool = False) -> None:
        """Measure the memory. Polls are more frequent than samples, so that short peaks count."""
        reading = _Reading(time.monotonic(), cgroup.own_memory_state())
        self._most_used_since_sample = max(self._most_used_since_sample, reading.memory.used)
        for role, size in _other_processes():
            self._peaks[role] = max(self._peaks[role], size)
        if force_sample or self._is_sample_due(reading):
            self._send_sample(reading)
            is_tight = _uses_share(reading.memory, _TIGHT_SHARE)
            self._resident_code.hold(running_code() if is_tight else set())

    def is_thrashing(self) -> bool:
        """In thrashing, memory is full, nothing finishes, and evicted code is read back again."""
        oldest, newest = self._sampled[0], self._sampled[-1]
        is_stalled = newest.time - self._progressed_at >= self._job.stall_seconds
        stayed_full = all(_uses_share(reading.memory, FULL_SHARE) for reading in self._sampled)
        refaults = newest.memory.refaults - oldest.memory.refaults
        is_rereading = refaults > _THRASHING_REFAULTS_PER_SECOND * (newest.time - oldest.time)
        return is_stalled and stayed_full and is_rereading

    def _is_sample_due(self, reading: _Reading) -> bool:
        if not self._sampled:
            return True
        last = self._sampled[-1]
        # A kill is reported at once, because the next one may take the supervisor.
        is_new_kill = reading.memory.oom_kills != last.memory.oom_kills
        return is_new_kill or reading.time - last.time >= _SECONDS_BETWEEN_SAMPLES

    def _send_sample(self, reading: _Reading) -> None:
        emit(
            Sample(
                seconds=round(reading.time - self._started_at, 1),
                used=self._most_used_since_sample,
                limit=reading.memory.limit,
                oom_kills=reading.memory.oom_kills,
                peaks=self._peaks,
                free_disk=min(shutil.disk_usage(disk).free for disk in self._job.watched_disks),
            )
        )
        self._most_used_since_sample = 0
        self._sampled.append(reading)
        # Keep only as many readings as it takes to span one stall.
        stall_began = reading.time - self._job.stall_seconds
        while len(self._sampled) > 1 and self._sampled[1].time < stall_began:
            self._sampled.popleft()


def _uses_share(memory: cgroup.MemoryState, share: float) -> bool:
    return memory.limit is not None and memory.used >= share * memory.limit


def _other_processes() -> Iterator[tuple[_Role, int]]:
    """Yield each one's role and anonymous memory. Mapped code is shared, so it is left out."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # The process has just ended.
            kibibytes = _ANONYMOUS_MEMORY.search((folder / "status").read_text(errors="replace"))
            if kibibytes and int(folder.name) != os.getpid():
                command_line = (folder / "cmdline").read_text(errors="replace").split("\0")
                yield _role_of(command_line), int(kibibytes[1]) * 1024


def _role_of(command_line: list[str]) -> _Role:
    if any(word.endswith("A-server.jar") for word in command_line):  # This is Bazel's own jar.
        return "server"
    return "link" if Path(command_line[0]).name in _LINKERS else "compile"
