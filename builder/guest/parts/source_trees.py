"""Unpacks a source archive, less the files that the slim workspace must not or need not see."""

import re
from dataclasses import replace
from pathlib import Path

from .commands import run
from .messages import Placement
from .unpacking import unpack

_BAZEL_PACKAGE_FILES = ("BUILD", "BUILD.bazel")
# XNNPACK lists apart the thousands of microkernels that only its own benchmarks use.
_LIST_OF_UNUSED_MICROKERNELS = re.compile(r"^NON_PROD_\w+ = \[(.*?)\]", re.MULTILINE | re.DOTALL)


def unpack_sources(archive: Path, placement: Placement) -> None:
    """The files are sorted out in the scratch volume, which is faster than the image's disk."""
    tree = archive.with_name("tree")
    unpack(archive, replace(placement, folder=str(tree)))
    if placement.keep:
        for path in [*_bazel_packages(tree, placement), *_unused_microkernels(tree)]:
            path.unlink(missing_ok=True)
    Path(placement.folder).parent.mkdir(parents=True, exist_ok=True)
    run("cp", "--recursive", "--no-target-directory", tree, placement.folder)


def _bazel_packages(tree: Path, placement: Placement) -> list[Path]:
    """The slim workspace brings its own, so a BUILD file stays only if a pattern names it."""
    found = (path for path in tree.rglob("BUILD*") if path.name in _BAZEL_PACKAGE_FILES)
    return [path for path in found if path.relative_to(tree).as_posix() not in placement.keep]


def _unused_microkernels(tree: Path) -> list[Path]:
    return [
        tree / name
        for rules in tree.glob("gen/*_microkernels.bzl")
        for listing in _LIST_OF_UNUSED_MICROKERNELS.findall(rules.read_text())
        for name in re.findall(r'"(.+)"', listing)
    ]
