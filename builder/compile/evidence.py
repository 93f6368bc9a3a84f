"""What one run of Bazel left to judge it by."""

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from builder.containers.engine.container import Exit
from builder.guest.supervise import PROGRESS

# Bazel calls it an error when a remote service does not answer, and then goes on without it.
_ERROR = re.compile(
    r"(^ERROR: (?!Failed to query remote)|^FATAL: |\berror: |Server terminated abruptly)"
)
_ERROR_LINES = 25
_TALLY = re.compile(r"INFO: \d+ process(?:es)?: (.*)")

# Phrases that tell failures apart, wherever in the log they turn up.
_SIGNS = {
    "disk": re.compile(r"No space left on device|Disk quota exceeded"),
    "heap": re.compile(r"java\.lang\.OutOfMemoryError: (Java heap|GC overhead)|ran out of memory"),
    "killed": re.compile(r"\(Killed\)|: Killed\b|Killed signal terminated|\(Exit 137\)"),
    "download": re.compile(
        r"Error downloading \[|error running 'git fetch|No matching distribution"
    ),
    "remote": re.compile(r"(?<=^WARNING: )Remote Cache: |Failed to query remote"),
    "patch": re.compile(r"^error: the patch does not apply"),
    "server": re.compile(r"Server terminated abruptly|Server crashed during startup"),
}


@dataclass(frozen=True)
class Sample:
    seconds: float
    used: int
    limit: int | None
    oom_kills: int | None
    peaks: dict[str, int]
    free_disk: int


@dataclass
class Evidence:
    samples: list[Sample] = field(default_factory=list)
    first_error: list[str] = field(default_factory=list)
    last_lines: deque[str] = field(default_factory=lambda: deque(maxlen=10))
    signs: dict[str, str] = field(default_factory=dict)  # the line that first showed each
    bazel_code: int | None = None  # None if Bazel was not seen to end
    thrashing: bool = False
    cpu_seconds: float | None = None
    actions: Counter[str] = field(default_factory=Counter)  # by where they ran or were found
    exit: Exit = field(default_factory=lambda: Exit(0, oom_killed=False))
    _error_is_open: bool = False

    def add_line(self, line: str) -> None:
        self.last_lines.append(line)
        if tally := _TALLY.match(line):
            self.actions.update(
                {how: int(n) for n, how in re.findall(r"(\d+) ([\w -]+)", tally[1])}
            )
        for sign, pattern in _SIGNS.items():
            if found := pattern.search(line):
                self.signs.setdefault(sign, line[found.start() :][:600])
        if not self.first_error:
            self._error_is_open = bool(_ERROR.search(line))
        elif PROGRESS.match(line) or line.startswith(("ERROR: ", "INFO: ", "Target ", "Use --")):
            self._error_is_open = False
        if self._error_is_open and len(self.first_error) < _ERROR_LINES:
            # Bazel appends the whole command line, which the log has.
            self.first_error.append(line.partition(": error executing ")[0][:400])

    @property
    def oom_kills(self) -> int:
        """The kernel's own count. The engine's flag covers a kill of our witness itself."""
        counted = self.samples[-1].oom_kills if self.samples else None
        return max(counted or 0, self.exit.oom_killed)

    @property
    def peak(self) -> int:
        return max((sample.used for sample in self.samples), default=0)

    @property
    def peaks(self) -> dict[str, int]:
        return self.samples[-1].peaks if self.samples else {"server": 0, "compile": 0, "link": 0}
