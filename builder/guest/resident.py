"""Keeps the code of the container's running programs in memory.

With no swap, code is all that the kernel can evict from a full container. Every eviction counts as
progress, so it may never kill anything, while the compilers read their own code back for ever.
With the code locked, running out is a kill within seconds.
"""

import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MAP_LOCKED = 0x2000  # Python's mmap has no name for it. This is its value on x86_64 and aarch64.


class Segment(NamedTuple):
    size: int
    path: str
    offset: int


def code_segments(maps: str) -> set[Segment]:
    """Find the executable parts of files in the text of /proc/PID/maps."""
    segments = set()
    for line in maps.splitlines():
        addresses, permissions, offset, _, inode, *path = line.split(maxsplit=5)
        if "x" in permissions and inode != "0":
            start, end = (int(address, 16) for address in addresses.split("-"))
            segments.add(Segment(end - start, path[0], int(offset, 16)))
    return segments


def running_code() -> set[Segment]:
    segments: set[Segment] = set()
    for maps in Path("/proc").glob("[0-9]*/maps"):
        with suppress(OSError):  # The process has just ended.
            segments |= code_segments(maps.read_text(errors="replace"))
    return segments


class ResidentCode:
    def __init__(self, allowance: int) -> None:
        self._allowance = allowance
        self._locked: dict[Segment, mmap.mmap] = {}

    def hold(self, segments: set[Segment]) -> None:
        """Lock as many of these as the allowance covers, and let go of any others."""
        for ended in self._locked.keys() - segments:
            self._locked.pop(ended).close()
        for segment in sorted(segments - self._locked.keys()):
            already_locked = sum(held.size for held in self._locked)
            if already_locked + segment.size <= self._allowance:
                # A rootless engine refuses all but a few megabytes. Then a stall is the evidence.
                with suppress(OSError, ValueError):
                    self._locked[segment] = _lock(segment)


def _lock(segment: Segment) -> mmap.mmap:
    with Path(segment.path).open("rb") as file:
        # A segment is whole pages, so it can reach past the end of its file.
        size = min(segment.size, os.fstat(file.fileno()).st_size - segment.offset)
        flags = mmap.MAP_PRIVATE | _MAP_LOCKED
        return mmap.mmap(file.fileno(), size, flags, mmap.PROT_READ, offset=segment.offset)
