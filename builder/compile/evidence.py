"""What one run of Bazel left to judge it by."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import Enum

from builder.containers.engine.container import ContainerExit
from builder.guest.supervise_messages import BAZEL_PROGRESS, ProcessPeaks, Sample

# Bazel calls it an error when a remote service does not answer, and then goes on without it.
_START_OF_ERROR = re.compile(
    r"(^ERROR: (?!Failed to query remote)|^FATAL: |\berror: |Server terminated abruptly)"
)
_STARTS_OF_OTHER_MESSAGES = ("ERROR: ", "INFO: ", "Target ", "Use --")

# Bazel ends with a line such as "INFO: 9 processes: 2 disk cache hit, 3 internal, 4 local."
_ACTION_SUMMARY = re.compile(r"INFO: \d+ process(?:es)?: (.*)")
_ACTION_COUNT = re.compile(r"(\d+) ([\w -]+)")

_MAX_ERROR_LINES = 25
_MAX_ERROR_LINE_LENGTH = 400
_MAX_SYMPTOM_LENGTH = 600
_LAST_LINES = 10


class Symptom(Enum):
    """A phrase that tells failures apart, wherever in the log it turns up."""

    NO_DISK_SPACE = re.compile(r"No space left on device|Disk quota exceeded")
    NO_HEAP_SPACE = re.compile(
        r"java\.lang\.OutOfMemoryError: (Java heap|GC overhead)|ran out of memory"
    )
    PROCESS_KILLED = re.compile(r"\(Killed\)|: Killed\b|Killed signal terminated|\(Exit 137\)")
    DOWNLOAD_ERROR = re.compile(
        r"Error downloading \[|error running 'git fetch|No matching distribution"
    )
    REMOTE_ERROR = re.compile(r"(?<=^WARNING: )Remote Cache: |Failed to query remote")
    PATCH_REJECTED = re.compile(r"^error: the patch does not apply")
    SERVER_DIED = re.compile(r"Server terminated abruptly|Server crashed during startup")


@dataclass
class Evidence:
    samples: list[Sample] = field(default_factory=list)
    first_error: list[str] = field(default_factory=list)
    last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=_LAST_LINES))
    # Each symptom has the text in which it first showed.
    symptoms: dict[Symptom, str] = field(default_factory=dict)
    bazel_code: int | None = None  # It is None if Bazel was not seen to end.
    thrashing: bool = False
    cpu_seconds: float | None = None
    # Bazel's actions are counted by where they ran or were found, such as "disk cache hit".
    actions: Counter[str] = field(default_factory=Counter)
    container_exit: ContainerExit = field(
        default_factory=lambda: ContainerExit(0, oom_killed=False)
    )
    _is_inside_first_error: bool = False

    def add_line(self, line: str) -> None:
        self.last_lines.append(line)
        self._count_actions(line)
        self._look_for_symptoms(line)
        self._collect_first_error(line)

    @property
    def oom_kills(self) -> int:
        """This is the kernel's own count. The engine's flag covers a kill of the supervisor."""
        counted = self.samples[-1].oom_kills if self.samples else None
        return counted or int(self.container_exit.oom_killed)

    @property
    def peak(self) -> int:
        """This is the most memory that the whole container used."""
        return max((sample.used for sample in self.samples), default=0)

    @property
    def peaks(self) -> ProcessPeaks:
        if not self.samples:
            return ProcessPeaks(server=0, compile=0, link=0)
        return self.samples[-1].peaks

    def _count_actions(self, line: str) -> None:
        if summary := _ACTION_SUMMARY.match(line):
            for count, where in _ACTION_COUNT.findall(summary[1]):
                self.actions[where] += int(count)

    def _look_for_symptoms(self, line: str) -> None:
        for symptom in Symptom:
            if found := symptom.value.search(line):
                rest_of_line = line[found.start() :]
                self.symptoms.setdefault(symptom, rest_of_line[:_MAX_SYMPTOM_LENGTH])

    def _collect_first_error(self, line: str) -> None:
        if not self.first_error:
            self._is_inside_first_error = bool(_START_OF_ERROR.search(line))
        elif BAZEL_PROGRESS.match(line) or line.startswith(_STARTS_OF_OTHER_MESSAGES):
            self._is_inside_first_error = False
        if self._is_inside_first_error and len(self.first_error) < _MAX_ERROR_LINES:
            # Bazel appends the whole command line, which the log has.
            message, _, _command = line.partition(": error executing ")
            self.first_error.append(message[:_MAX_ERROR_LINE_LENGTH])
