"""Runs Bazel as the container's first process, and watches its memory: supervise JOB.json.

The engine cannot say whether memory ran out: when the kernel kills a compiler, the container lives
on. So the evidence is gathered here, and printed as one event per line. This program shares the
build's memory limit, so it must not import NumPy or anything else that is large.
"""

import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from . import cgroup
from .messages import emit, read_job
from .monitor import MemoryMonitor
from .supervise_messages import (
    CommandsEnded,
    CommandStarted,
    LogLine,
    SupervisedCommand,
    SupervisorJob,
)

_POLL_SECONDS = 0.1
_READ_BYTES = 1 << 16
_SERVER_LOG_LINES = 200
# Under pressure the kernel should kill anything else before the supervisor, which is the witness.
_KILL_THIS_FIRST = ("choom", "-n", "500", "--")


def run(command: SupervisedCommand, monitor: MemoryMonitor) -> int | None:
    """Return the command's exit code, or None if it was given up as thrashing."""
    process = subprocess.Popen(
        [*_KILL_THIS_FIRST, *command.argv],
        cwd=command.cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert process.stdout
    unfinished_line = b""
    exit_code = None
    polled_at = 0.0
    while True:
        chunk = _read_briefly(process.stdout)
        *lines, unfinished_line = (unfinished_line + chunk).split(b"\n")
        for line in lines:
            text = line.decode(errors="replace").rstrip()
            monitor.note_output(text)
            emit(LogLine(text))

        if exit_code is None:
            exit_code = _reap(process.pid)
        elif not chunk:  # The command has ended, and all its output has been passed on.
            return exit_code

        if time.monotonic() - polled_at >= _POLL_SECONDS:
            polled_at = time.monotonic()
            monitor.poll()
            if monitor.is_thrashing():
                return None


def _read_briefly(pipe: IO[bytes]) -> bytes:
    """Return what has arrived, if anything, without waiting so long that a poll is missed."""
    readable, _, _ = select.select([pipe], [], [], _POLL_SECONDS)
    return os.read(pipe.fileno(), _READ_BYTES) if readable else b""


def _reap(wanted_pid: int) -> int | None:
    """Collect ended processes, as a first process must, and return the wanted one's exit code."""
    with suppress(ChildProcessError):
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == wanted_pid:
                return os.waitstatus_to_exitcode(status)
            if pid == 0:  # The rest are still running.
                break
    return None


def _copy_outputs(outputs: Mapping[str, str]) -> None:
    for destination, source in outputs.items():
        Path(destination).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination)


def _show_server_log(path: str) -> None:
    with suppress(OSError):  # The server may never have started.
        lines = Path(path).read_text(errors="replace").splitlines()
        for line in lines[-_SERVER_LOG_LINES:]:
            emit(LogLine(f"jvm.out: {line}"))


def main(job_file: str) -> None:
    job = read_job(SupervisorJob, job_file)
    monitor = MemoryMonitor(job)
    monitor.poll()
    exit_code: int | None = 0
    for command in job.commands:
        emit(CommandStarted(command.title, command.argv))
        exit_code = run(command, monitor)
        if exit_code != 0:
            _show_server_log(job.server_log)
            break
        _copy_outputs(command.outputs)
    monitor.poll(force_sample=True)
    emit(CommandsEnded(exit_code, cgroup.own_cpu_seconds()))


if __name__ == "__main__":
    main(*sys.argv[1:])
