"""Builds the toolchain image, under a tag that is a hash of its inputs."""

import json
import re
from collections import deque
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from builder.digests import data_digest, tree_digest
from builder.engine.archives import Files
from builder.engine.client import Engine
from builder.engine.failures import FREE_DISK
from builder.errors import SetupError
from builder.image import network
from builder.image.base import ensure_base
from builder.locations import DOCKERFILES, files_under
from builder.locks import engine_lock
from builder.logs import new_log
from builder.pins import pins
from builder.progress import Progress

_STEP = re.compile(r"step (\d+)/(\d+) ?: (.*)", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@cache
def toolchain_tag() -> str:
    """Certificates, proxies and mirrors are left out: they do not change what is installed."""
    return f"tflite-builder:{data_digest([tree_digest(_context()), pins()['base']])[:16]}"


def ensure_toolchain(engine: Engine, progress: Progress) -> str:
    """The toolchain image's tag, once the engine has that image."""
    tag = toolchain_tag()
    if engine.image_id(tag):
        return tag
    with engine_lock(engine.facts.id, "image", progress.note):
        if not engine.image_id(tag):
            _build(engine, tag, progress)
    return tag


def _build(engine: Engine, tag: str, progress: Progress) -> None:
    log_path = new_log("image")
    last_lines: deque[str] = deque(maxlen=6)
    with (
        progress.step("Building the toolchain image (once)") as step,
        log_path.open("w", encoding="utf-8", buffering=1) as log,
    ):
        arguments = {"BASE": ensure_base(engine, step.update, log), **network.build_arguments()}
        context = {**_context(), "ca-bundle.pem": network.ca_bundle()}
        stage, fraction = "", 0.0
        for raw_line in engine.build_image(context, tag, arguments):
            if not (line := network.redacted(_COLOUR.sub("", raw_line)).strip()):
                continue
            print(line, file=log)
            last_lines.append(line)
            if instruction := _STEP.search(line):
                number, total, line = instruction.groups()
                stage, fraction = f"step {number} of {total}", int(number) / int(total)
            step.update(f"{stage}: {line[:80]}", fraction)
        if not engine.image_id(tag):
            raise _failure(list(last_lines), log_path)


def _failure(last_lines: list[str], log_path: Path) -> SetupError:
    text = "\n  ".join(line[:300] for line in last_lines)
    remedy = (
        FREE_DISK
        if "no space left" in text.lower()
        else "Check the network, proxy and mirrors, then try again: finished steps are kept."
    )
    return SetupError(f"The image could not be built:\n  {text}", f"{remedy}\nFull log: {log_path}")


def _context() -> Files:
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
