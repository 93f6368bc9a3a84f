"""Prints how much memory and disk the engine's machine has free: probe JOB.json."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .messages import encode, read_job


@dataclass(frozen=True)
class ProbeJob:
    folder: str  # The disk that holds this folder is the one that is measured.


@dataclass(frozen=True)
class ProbeAnswer:
    available_memory: int
    free_disk: int


def available_memory() -> int:
    """A container sees the whole machine in /proc/meminfo, whatever its own limit."""
    lines = Path("/proc/meminfo").read_text().splitlines()
    kibibytes = dict(line.split()[:2] for line in lines)
    return int(kibibytes["MemAvailable:"]) * 1024


def main(job_file: str) -> None:
    job = read_job(ProbeJob, job_file)
    print(encode(ProbeAnswer(available_memory(), shutil.disk_usage(job.folder).free)))


if __name__ == "__main__":
    main(*sys.argv[1:])
