"""Builds the toolchain image, under a tag that is a hash of its inputs."""

import json
from collections.abc import Mapping
from functools import cache
from typing import TextIO

from builder.digests import data_digest, tree_digest
from builder.engine.archives import Files
from builder.engine.client import Engine
from builder.image.base import ensure_base
from builder.image.building import ensure_image
from builder.locations import DOCKERFILES, files_under
from builder.pins import pins
from builder.progress import Progress, Update


@cache
def toolchain_tag() -> str:
    """Certificates, proxies and mirrors are left out: they do not change what is installed."""
    return f"tflite-builder:{data_digest([tree_digest(toolchain_context()), pins()['base']])[:16]}"


def ensure_toolchain(engine: Engine, progress: Progress) -> str:
    """The toolchain image's tag, once the engine has that image."""

    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        return ensure_base(engine, update, log), toolchain_context()

    return ensure_image(engine, toolchain_tag(), "toolchain", prepare, progress)


def toolchain_context() -> Files:
    def listed(versions: Mapping[str, str], separator: str) -> bytes:
        return "".join(f"{name}{separator}{pin}\n" for name, pin in versions.items()).encode()

    return {
        **files_under(DOCKERFILES / "toolchain"),
        **{
            f"pins/{section}.json": json.dumps(pins()[section], indent=1).encode()
            for section in ("bazel", "targets", "sources")
        },
        **{f"pins/{name}.txt": listed(pins()[name], "=") for name in ("debian", "foreign_jvm")},
        "pins/installer.txt": listed(pins()["installer"], "=="),
        **{f"pins/{name}.txt": listed(group, "==") for name, group in pins()["pypi"].items()},
    }
