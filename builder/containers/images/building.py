"""Builds an image once, however many builds ask for it."""

import re
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TextIO

from builder.containers import network
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.failures import FREE_DISK
from builder.containers.engine.networking import network_for
from builder.containers.images.sharing import pull_prebuilt, team_repository
from builder.support.errors import SetupError
from builder.support.locks import engine_lock
from builder.support.logs import new_log
from builder.support.progress import Progress, Update
from builder.support.secrets import redacted

Prepare = Callable[[Update, TextIO], tuple[str, Files]]
"""It returns the base image's tag and the context, and is called only if there is a build."""

_STEP = re.compile(r"step (\d+)/(\d+) ?: (.*)", re.IGNORECASE)
# Docker and Podman say these of their own layers and containers.
_ENGINE_CHATTER = re.compile(
    r"-{2,3}> |Removing intermediate container |Successfully (built|tagged) \S+$|COMMIT |"
    r"(sha256:)?[0-9a-f]{64}$"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def ensure_image(
    engine: Engine,
    tag: str,
    name: str,
    prepare: Prepare,
    progress: Progress,
    labels: Mapping[str, str] | None = None,
) -> str:
    """Return `tag` once the engine has that image, which is pulled or built if need be."""
    if engine.images.has(tag):
        return tag
    with engine_lock(engine.facts.id, f"{name} image", progress.note):
        if engine.images.has(tag):  # Another process built it while this one waited.
            return tag
        if repository := team_repository():
            pull_prebuilt(engine, repository, tag, progress)
        else:
            _build(engine, tag, name, prepare, progress, labels or {})
    return tag


def _build(
    engine: Engine,
    tag: str,
    name: str,
    prepare: Prepare,
    progress: Progress,
    labels: Mapping[str, str],
) -> None:
    log_path = new_log("image")
    last_lines: deque[str] = deque(maxlen=6)
    with (
        progress.step(f"Building the {name} image (once)") as step,
        log_path.open("w", encoding="utf-8", buffering=1) as log,
    ):
        settings = network.as_seen_from_containers(network.download_settings(), engine.facts)
        base, context = prepare(step.update, log)
        output = engine.images.build(
            {**context, "ca-bundle.pem": network.ca_bundle()},
            tag,
            {"BASE": base, **settings},
            network_for(engine.facts),
            labels,
        )
        stage, status = "", "starting"
        for raw_line in output:
            line = redacted(_COLOUR.sub("", raw_line)).strip()
            if not line:
                continue
            print(line, file=log)
            if _ENGINE_CHATTER.match(line):
                # The update still shows that the build is alive.
                step.update(status, None)
                continue
            if instruction := _STEP.search(line):
                number, total, line = instruction.groups()
                stage = f"step {number} of {total}"
                last_lines.clear()
            last_lines.append(line)
            status = f"{stage}: {line[:80]}"
            step.update(status, None)
        if not engine.images.has(tag):
            raise _failure(engine, name, list(last_lines), log_path)


def _failure(engine: Engine, name: str, last_lines: list[str], log_path: Path) -> SetupError:
    text = "\n  ".join(line[:300] for line in last_lines)
    remedy = FREE_DISK if "no space left" in text.lower() else network.network_remedy(engine.facts)
    return SetupError(
        f"The {name} image could not be built:\n  {text}", f"{remedy}\nFull log: {log_path}"
    )
