"""Measures cache folders, and deletes their least recently used entries: prune JOB.json."""

import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from .messages import encode, read_job


@dataclass(frozen=True)
class CacheFolder:
    path: str
    entry_pattern: str  # Each file or folder that this glob matches goes whole or not at all.


@dataclass(frozen=True)
class PruneJob:
    caches: dict[str, CacheFolder]
    limit: int | None  # This many bytes may remain in all. With None, nothing is deleted.


@dataclass(frozen=True)
class CacheSize:
    kept: int
    removed: int


@dataclass(frozen=True)
class PruneAnswer:
    sizes: dict[str, CacheSize]


@dataclass(frozen=True, order=True)
class _CacheEntry:
    last_used: float  # It comes first, so that entries sort from the least recently used.
    size: int
    cache_name: str
    path: Path


def prune(job: PruneJob) -> PruneAnswer:
    entries = sorted(
        _CacheEntry(_last_used(path), _size_of(path), name, path)
        for name, cache in job.caches.items()
        for path in Path(cache.path).glob(cache.entry_pattern)
    )
    remaining = sum(entry.size for entry in entries)
    kept: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for entry in entries:
        if job.limit is not None and remaining > job.limit:
            _delete(entry.path)
            remaining -= entry.size
            removed[entry.cache_name] += entry.size
        else:
            kept[entry.cache_name] += entry.size
    return PruneAnswer({name: CacheSize(kept[name], removed[name]) for name in job.caches})


def _size_of(entry: Path) -> int:
    files = entry.rglob("*") if entry.is_dir() else [entry]
    return sum(path.stat().st_size for path in files if path.is_file())


def _last_used(entry: Path) -> float:
    """Both Bazel and this program touch a cached file whenever they use it."""
    files = entry.glob("*") if entry.is_dir() else [entry]
    return max((path.stat().st_mtime for path in files), default=0)


def _delete(entry: Path) -> None:
    if entry.is_dir():
        shutil.rmtree(entry)
    else:
        entry.unlink()


def main(job_file: str) -> None:
    print(encode(prune(read_job(PruneJob, job_file))))


if __name__ == "__main__":
    main(*sys.argv[1:])
