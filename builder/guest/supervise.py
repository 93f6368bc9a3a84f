"""Runs Bazel as the container's first process, and watches its memory: supervise JOB.json.

The engine cannot say whether memory ran out: when the kernel kills a compiler, the container lives
on. So the evidence is gathered here, and printed as one JSON event per line.
"""

import json
import os
import re
import select
import shutil
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import cgroup
from .resident import ResidentCode, running_code

POLL_SECONDS = 0.1
PROGRESS = re.compile(r"\[([\d,]+) / ([\d,]+)\] (.*)")
_ANONYMOUS = re.compile(r"RssAnon:\s+(\d+) kB")

# Thrashing: memory is full, nothing finishes, and evicted code is read back again and again.
FULL = 0.85
_REFAULTS_PER_SECOND = 500
# Below this share of the limit no code is evicted, and locking it would only read more of it.
_TIGHT = 0.5


def emit(event: str, **fields: Any) -> None:
    print(json.dumps({"event": event, **fields}), flush=True)


def role_of(command_line: list[str]) -> str:
    program = Path(command_line[0]).name
    if any(word.endswith("A-server.jar") for word in command_line):
        return "server"
    return "link" if program in ("ld", "ld.lld", "lld", "ld.gold", "ld.bfd") else "compile"


def processes() -> Iterator[tuple[str, int]]:
    """The role and anonymous memory of each other process. Mapped code is shared, so left out."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has just ended
            match = _ANONYMOUS.search((folder / "status").read_text(errors="replace"))
            if match and int(folder.name) != os.getpid():
                words = (folder / "cmdline").read_text(errors="replace").split("\0")
                yield role_of(words), int(match[1]) * 1024


class Monitor:
    def __init__(self, job: dict[str, Any]) -> None:
        self._disks = job["disks"]
        self._stall_seconds = job["stall_seconds"]
        self._code = ResidentCode(job["resident_code"])
        self._peaks = {"server": 0, "compile": 0, "link": 0}
        self._used = 0
        self._started = self._progressed = time.monotonic()
        self._recent: deque[tuple[float, cgroup.MemoryState]] = deque()
        self._finished_actions = ""

    def saw(self, line: str) -> None:
        if (progress := PROGRESS.match(line)) and progress[1] != self._finished_actions:
            self._finished_actions, self._progressed = progress[1], time.monotonic()

    def poll(self, *, report: bool = False) -> None:
        now, state = time.monotonic(), cgroup.own_memory_state()
        self._used = max(self._used, state.used)
        for role, size in processes():
            self._peaks[role] = max(self._peaks[role], size)
        if self._recent and not report:
            reported_at, reported = self._recent[-1]
            if now - reported_at < 1 and state.oom_kills == reported.oom_kills:
                return
        self._recent.append((now, state))
        emit(
            "sample",
            seconds=round(now - self._started, 1),
            used=self._used,
            limit=state.limit,
            oom_kills=state.oom_kills,
            peaks=self._peaks,
            free_disk=min(shutil.disk_usage(disk).free for disk in self._disks),
        )
        self._used = 0
        is_tight = state.limit and state.used >= _TIGHT * state.limit
        self._code.hold(running_code() if is_tight else set())

    def is_thrashing(self) -> bool:
        while (
            len(self._recent) > 1 and self._recent[-1][0] - self._recent[1][0] > self._stall_seconds
        ):
            self._recent.popleft()
        (then, before), (now, after) = self._recent[0], self._recent[-1]
        return (
            now - self._progressed >= self._stall_seconds
            and all(s.limit and s.used >= FULL * s.limit for _, s in self._recent)
            and after.refaults - before.refaults > _REFAULTS_PER_SECOND * (now - then)
        )


def run(command: dict[str, Any], monitor: Monitor) -> int | None:
    """The command's exit code, or None if it was given up as thrashing."""
    process = subprocess.Popen(
        # Under pressure the kernel should kill anything else before this witness.
        ["choom", "-n", "500", "--", *command["argv"]],
        cwd=command["cwd"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert process.stdout
    pending, code, polled = b"", None, 0.0
    while True:
        ready = select.select([process.stdout], [], [], POLL_SECONDS)[0]
        chunk = os.read(process.stdout.fileno(), 1 << 16) if ready else b""
        *lines, pending = (pending + chunk).split(b"\n")
        for line in (raw.decode(errors="replace").rstrip() for raw in lines):
            monitor.saw(line)
            emit("log", line=line)
        if code is not None and not chunk:
            return code
        code = _reap(process.pid) if code is None else code
        if time.monotonic() - polled >= POLL_SECONDS:
            polled = time.monotonic()
            monitor.poll()
            if monitor.is_thrashing():
                return None


def _reap(pid: int) -> int | None:
    """Collect every ended process, as a first process must, and return `pid`'s exit code."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == pid:
                return os.waitstatus_to_exitcode(ended[1])
    return None


def collect(outputs: dict[str, str]) -> None:
    for destination, source in outputs.items():
        Path(destination).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)


def main(job_file: str) -> None:
    job = json.loads(Path(job_file).read_text())
    monitor = Monitor(job)
    monitor.poll()
    code: int | None = 0
    for command in job["commands"]:
        emit("command", title=command["title"], argv=command["argv"])
        code = run(command, monitor)
        if code != 0:
            with suppress(OSError):
                for line in Path(job["server_log"]).read_text(errors="replace").splitlines()[-200:]:
                    emit("log", line=f"jvm.out: {line}")
            break
        collect(command["outputs"])
    monitor.poll(report=True)
    emit("end", code=code, thrashing=code is None, cpu_seconds=cgroup.own_cpu_seconds())


if __name__ == "__main__":
    main(*sys.argv[1:])
