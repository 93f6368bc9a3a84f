"""A team's prebuilt images. A tag is a hash of its inputs, so it means one thing everywhere."""

import gzip
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from builder.containers.engine.client import Engine
from builder.support.errors import InputError, SetupError
from builder.support.progress import Progress
from builder.support.secrets import redacted

SETTING = "TFLITE_BUILDER_IMAGE_REPOSITORY"
_REPOSITORY = re.compile(r"([\w.-]+(:\d+)?/)?[a-z0-9._-]+(/[a-z0-9._-]+)*", re.ASCII)


def team_repository() -> str | None:
    return os.environ.get(SETTING) or None


def name_in(repository: str, tag: str) -> str:
    if not _REPOSITORY.fullmatch(repository):
        raise InputError(
            f"{redacted(repository).rpartition('@')[2]!r} is not an image repository.",
            "Write it with no tag, such as registry.example/team/tflite-builder.",
        )
    return f"{repository}:{tag.rpartition(':')[2]}"


def pull_prebuilt(engine: Engine, repository: str, tag: str, progress: Progress) -> None:
    remote = name_in(repository, tag)
    with progress.step(f"Pulling {remote}"):
        if failure := engine.images.pull(remote):
            raise SetupError(
                f"{remote} could not be pulled: {redacted(failure)}",
                "Check `docker login`, and that this release has run `tflite-builder image push`. "
                f"To build the image here, unset {SETTING}.",
            )
    engine.images.add_tag(remote, tag)
    engine.images.remove(remote)


def push(engine: Engine, repository: str, tag: str, progress: Progress) -> str:
    remote = name_in(repository, tag)
    engine.images.add_tag(tag, remote)
    try:
        with progress.step(f"Pushing {remote}"):
            if failure := engine.images.push(remote):
                raise SetupError(
                    f"{remote} could not be pushed: {redacted(failure)}", "Check `docker login`."
                )
    finally:
        engine.images.remove(remote)
    return remote


def save(engine: Engine, tags: Sequence[str], path: Path) -> None:
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as raw:
            compress = path.suffix in (".gz", ".tgz")
            with gzip.GzipFile("", "wb", 1, raw) if compress else nullcontext(raw) as file:
                file.writelines(engine.images.save(tags))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(engine: Engine, path: Path) -> None:
    with path.open("rb") as archive:
        if failure := engine.images.load(archive):
            raise InputError(
                f"{path} could not be loaded: {failure}",
                "Name a file that `tflite-builder image save` wrote, or copy it again.",
            )
