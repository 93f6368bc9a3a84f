"""Builds the toolchain image, under a tag that is a hash of its inputs."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TextIO

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.pins import SourcePackage, Versions, pins
from builder.toolchain.platforms import linux_machines


@cache
def toolchain_tag() -> str:
    """The hash leaves out certificates, proxies and mirrors, which change nothing installed."""
    inputs = [tree_digest(toolchain_context()), pins().base.model_dump()]
    return f"tflite-builder:{data_digest(inputs)[:16]}"


def ensure_toolchain(engine: Engine, progress: Progress) -> str:
    """The toolchain image's tag, once the engine has that image."""

    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        return ensure_base(engine, update, log), toolchain_context()

    return ensure_image(engine, toolchain_tag(), "toolchain", prepare, progress)


def toolchain_context() -> Files:
    """The Dockerfile's folder, with the files in pins/ that its stages read."""
    pinned = pins()
    return {
        **files_under(DOCKERFILES / "toolchain"),
        **_platform_files(),
        "pins/bazel.json": _as_json(pinned.bazel.model_dump()),
        "pins/targets.json": _as_json(pinned.targets.model_dump()),
        "pins/sources.json": sources_json(pinned.sources.packages),
        "pins/debian.txt": _as_requirements(pinned.debian, "="),
        "pins/foreign_jvm.txt": _as_requirements(pinned.foreign_jvm, "="),
        "pins/installer.txt": _as_requirements(pinned.installer, "=="),
        "pins/headers.txt": _as_requirements(pinned.pypi.headers, "=="),
        "pins/reference.txt": _as_requirements(pinned.pypi.reference, "=="),
    }


def sources_json(packages: Mapping[str, SourcePackage]) -> bytes:
    """The file that tells fetch_sources.py to download these packages."""
    downloads = {
        name: package.model_dump(exclude={"licence"}, exclude_none=True)
        for name, package in packages.items()
    }
    return _as_json({"snapshot": pins().sources.snapshot, "packages": downloads})


def _platform_files() -> Files:
    """The image gets only what it installs by, so that other edits to the table keep its tag."""
    machines = linux_machines().values()
    return {
        "pins/machines.json": _as_json(
            [{"name": linux.machine, "conda_subdir": linux.conda_subdir} for linux in machines]
        ),
        "pins/debian_archs.txt": _as_lines(linux.debian_arch for linux in machines),
        "pins/emulators.txt": _as_lines(linux.emulator for linux in machines),
    }


def _as_json(data: object) -> bytes:
    return json.dumps(data, indent=1).encode()


def _as_requirements(versions: Versions, separator: str) -> bytes:
    return _as_lines(f"{name}{separator}{version}" for name, version in versions.items())


def _as_lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
