"""The job that the host gives to supervise.py, and the events that come back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

BAZEL_PROGRESS = re.compile(r"\[(?P<done>[\d,]+) / (?P<total>[\d,]+)\] (?P<activity>.*)")

# A container that uses this share of its limit counts as full.
FULL_SHARE = 0.85


@dataclass(frozen=True)
class SupervisedCommand:
    title: str
    argv: Sequence[str]
    cwd: str
    outputs: Mapping[str, str]  # After a success, each key gets a copy of the file in its value.


@dataclass(frozen=True)
class SupervisorJob:
    commands: Sequence[SupervisedCommand]
    watched_disks: Sequence[str]
    lockable_code_bytes: int  # resident.py says why code is locked in memory.
    server_log: str  # Bazel's server writes here, and its end is shown after a failure.
    stall_seconds: float  # A full container that finishes nothing for this long may be thrashing.


@dataclass(frozen=True)
class CommandStarted:
    title: str
    argv: Sequence[str]


@dataclass(frozen=True)
class LogLine:
    text: str


class ProcessPeaks(TypedDict):
    """The most memory that any one process in each role has used so far."""

    server: int
    compile: int
    link: int


@dataclass(frozen=True)
class Sample:
    """The state of the container at one moment."""

    seconds: float
    used: int  # This is the most that was in use since the sample before.
    limit: int | None
    oom_kills: int | None  # It is None if the kernel does not count them.
    peaks: ProcessPeaks
    free_disk: int


@dataclass(frozen=True)
class CommandsEnded:
    exit_code: int | None  # It is None if the last command was given up as thrashing.
    cpu_seconds: float | None


SupervisorEvent = CommandStarted | LogLine | Sample | CommandsEnded
