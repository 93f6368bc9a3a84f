"""Builds the toolchain image, under a tag that is a hash of its inputs."""

import json
from functools import cache
from typing import TextIO

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.pins import Pin, Versions, pins


@cache
def toolchain_tag() -> str:
    """Certificates, proxies and mirrors are left out: they do not change what is installed."""
    inputs = [tree_digest(toolchain_context()), pins().base.model_dump()]
    return f"tflite-builder:{data_digest(inputs)[:16]}"


def ensure_toolchain(engine: Engine, progress: Progress) -> str:
    """The toolchain image's tag, once the engine has that image."""

    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        return ensure_base(engine, update, log), toolchain_context()

    return ensure_image(engine, toolchain_tag(), "toolchain", prepare, progress)


def toolchain_context() -> Files:
    """The Dockerfile's folder, with a file in pins/ for each section of pins.yaml."""
    pinned = pins()
    return {
        **files_under(DOCKERFILES / "toolchain"),
        "pins/bazel.json": _as_json(pinned.bazel),
        "pins/targets.json": _as_json(pinned.targets),
        "pins/sources.json": _as_json(pinned.sources),
        "pins/debian.txt": _as_requirements(pinned.debian, "="),
        "pins/foreign_jvm.txt": _as_requirements(pinned.foreign_jvm, "="),
        "pins/installer.txt": _as_requirements(pinned.installer, "=="),
        "pins/headers.txt": _as_requirements(pinned.pypi.headers, "=="),
        "pins/reference.txt": _as_requirements(pinned.pypi.reference, "=="),
    }


def _as_json(section: Pin) -> bytes:
    return json.dumps(section.model_dump(exclude_none=True), indent=1).encode()


def _as_requirements(versions: Versions, separator: str) -> bytes:
    return "".join(f"{name}{separator}{pin}\n" for name, pin in versions.items()).encode()
