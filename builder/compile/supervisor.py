"""The host's end of guest/supervise.py: the job that it is sent, and the events that it prints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from posixpath import join
from typing import get_args

from builder.compile.job import BazelJob, Invocation
from builder.containers.engine.container import WORK, Container
from builder.containers.engine.silence import with_silences
from builder.containers.volumes import CACHE
from builder.guest.messages import decode_event
from builder.guest.supervise_messages import (
    FULL_SHARE,
    LogLine,
    Sample,
    SupervisedCommand,
    SupervisorEvent,
    SupervisorJob,
)
from builder.planning.memory.budget import MARGIN
from builder.prepare.sysroot_files import unpacking_command

# These folders are in the container's scratch volume.
WORKSPACE_FOLDER = "workspace"
OUTPUTS_FOLDER = "outputs"
BAZEL_OUTPUT_BASE = f"{WORK}/bazel"
_WORKSPACE = f"{WORK}/{WORKSPACE_FOLDER}"

STALL_SECONDS = 60


@dataclass(frozen=True)
class SupervisorStarved:
    """The container is full and its samples have stopped, which the supervisor cannot report.

    At its worst, thrashing evicts the supervisor's own code too.
    """


def supervisor_job(job: BazelJob, bazel_command: Sequence[str]) -> SupervisorJob:
    commands = [_as_command(invocation, bazel_command) for invocation in job.invocations]
    if job.prepare:
        commands.insert(0, SupervisedCommand("preparing", job.prepare, _WORKSPACE, outputs={}))
    for name in job.archives:
        commands.insert(0, SupervisedCommand("unpacking", unpacking_command(name), WORK, {}))
    return SupervisorJob(
        commands=commands,
        watched_disks=[WORK, CACHE],
        lockable_code_bytes=MARGIN,
        server_log=f"{BAZEL_OUTPUT_BASE}/server/jvm.out",
        stall_seconds=STALL_SECONDS,
    )


def supervisor_events(container: Container) -> Iterator[SupervisorEvent | SupervisorStarved]:
    """Start the container, and yield what happens in it."""
    silent_seconds = 0
    for line in with_silences(container.run(), seconds=1):
        if line is None:
            silent_seconds += 1
            if silent_seconds % STALL_SECONDS == 0 and container.fullness() >= FULL_SHARE:
                yield SupervisorStarved()
            continue
        # Anything but an event, such as the supervisor's own traceback, belongs in the log.
        event = decode_event(get_args(SupervisorEvent), line) or LogLine(line)
        if isinstance(event, Sample):
            silent_seconds = 0
        yield event


def _as_command(invocation: Invocation, bazel_command: Sequence[str]) -> SupervisedCommand:
    outputs = {
        join(WORK, OUTPUTS_FOLDER, name): join(_WORKSPACE, source)
        for name, source in invocation.outputs.items()
    }
    argv = [*bazel_command, *invocation.arguments]
    return SupervisedCommand(invocation.title, argv, _WORKSPACE, outputs)
