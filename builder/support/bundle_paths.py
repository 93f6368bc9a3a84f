"""A path names a model in a MediaPipe bundle as if the bundle were a folder: hand.task/a.tflite."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

BUNDLE_SUFFIX = ".task"


def has_bundle_suffix(name: str) -> bool:
    return name.lower().endswith(BUNDLE_SUFFIX)


def paths_into_bundles(pattern: str, find: Callable[[str], Sequence[Path]]) -> list[Path]:
    """Match a pattern as far as a bundle, and keep the rest as it is. No bundle is opened."""
    parts = PurePath(pattern).parts
    for length, part in enumerate(parts[:-1], 1):
        if has_bundle_suffix(part):
            matches = find(str(PurePath(*parts[:length])))
            if bundles := list(filter(os.path.isfile, matches)):
                return [bundle.joinpath(*parts[length:]) for bundle in bundles]
            # A folder may be named like a bundle. Past anything else there is nothing to find.
            if not matches:
                break
    return []


def split_at_bundle(path: Path) -> tuple[Path, str] | None:
    """Return the .task file on this path, and the rest of the path, which may be empty."""
    parts = path.parts
    for length, part in enumerate(parts, 1):
        if has_bundle_suffix(part):
            start = Path(*parts[:length])
            # Unlike pathlib's methods, these do not raise for a name that is too long.
            if os.path.isfile(start):  # noqa: PTH113
                return start, "/".join(parts[length:])
            if not os.path.isdir(start):  # noqa: PTH112
                break
    return None
