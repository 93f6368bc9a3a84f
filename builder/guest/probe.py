"""Prints how much memory and disk the engine's machine has free: probe JOB.json."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .messages import encode, read_job


@dataclass(frozen=True)
class ProbeJob:
    folders: list[str]  # Of the disks that hold these, the fullest is measured.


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
    free_disk = min(shutil.disk_usage(folder).free for folder in job.folders)
    print(encode(ProbeAnswer(available_memory(), free_disk)))


if __name__ == "__main__":
    main(*sys.argv[1:])
