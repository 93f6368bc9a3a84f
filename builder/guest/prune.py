"""Measures cache folders, and deletes their least recently used entries: prune JOB.json."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path


def size_of(entry: Path) -> int:
    files = entry.rglob("*") if entry.is_dir() else [entry]
    return sum(path.stat().st_size for path in files if path.is_file())


def last_used(entry: Path) -> float:
    """Bazel, and we, touch a file whenever it serves."""
    files = entry.glob("*") if entry.is_dir() else [entry]
    return max((path.stat().st_mtime for path in files), default=0)


def prune(caches: dict[str, tuple[str, str]], limit: int | None) -> dict[str, dict[str, int]]:
    """Each cache is a folder, and the pattern of its entries. An entry goes whole or not at all."""
    entries = sorted(
        (last_used(entry), size_of(entry), name, entry)
        for name, (folder, pattern) in caches.items()
        for entry in Path(folder).glob(pattern)
    )
    excess = 0 if limit is None else sum(size for _, size, _, _ in entries) - limit
    kept: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for _, size, name, entry in entries:
        (removed if excess > 0 else kept)[name] += size
        if excess > 0:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            excess -= size
    return {name: {"bytes": kept[name], "removed_bytes": removed[name]} for name in caches}


if __name__ == "__main__":
    print(json.dumps(prune(**json.loads(Path(sys.argv[1]).read_text()))))
