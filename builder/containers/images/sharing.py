"""A team's prebuilt images. A tag is a hash of its inputs, so it means one thing everywhere."""

import gzip
import os
import re
from collections.abc import Sequence
from pathlib import Path

from builder.containers.engine.client import Engine
from builder.support.atomic_files import writing_atomically
from builder.support.errors import InputError, SetupError
from builder.support.progress import Progress

SETTING = "TFLITE_BUILDER_IMAGE_REPOSITORY"
_REPOSITORY = re.compile(r"([\w.-]+(:\d+)?/)?[a-z0-9._-]+(/[a-z0-9._-]+)*", re.ASCII)


def team_repository() -> str | None:
    return os.environ.get(SETTING) or None


def name_in(repository: str, tag: str) -> str:
    """The name under which a team's repository holds one of our images."""
    if not _REPOSITORY.fullmatch(repository):
        public_part = repository.rpartition("@")[2].partition("?")[0]
        raise InputError(
            f"{public_part!r} is not an image repository.",
            "Write it with no tag, such as registry.example/team/tflite-builder.",
        )
    return f"{repository}:{tag.rpartition(':')[2]}"


def pull_prebuilt(engine: Engine, repository: str, tag: str, progress: Progress) -> None:
    remote = name_in(repository, tag)
    user_has_the_name = engine.images.has(remote)
    with progress.step(f"Pulling {remote}"):
        if failure := engine.images.pull(remote):
            raise SetupError(
                f"{remote} could not be pulled: {failure}",
                "Check `docker login`, and that this release has run `tflite-builder image push`. "
                f"To build the image here, unset {SETTING}.",
            )
    engine.images.add_tag(remote, tag)
    if not user_has_the_name:
        engine.images.remove(remote)


def push(engine: Engine, repository: str, tag: str, progress: Progress) -> str:
    remote = name_in(repository, tag)
    user_has_the_name = engine.images.has(remote)
    engine.images.add_tag(tag, remote)
    try:
        with progress.step(f"Pushing {remote}"):
            if failure := engine.images.push(remote):
                raise SetupError(
                    f"{remote} could not be pushed: {failure}", "Check `docker login`."
                )
    finally:
        if not user_has_the_name:
            engine.images.remove(remote)
    return remote


def save(engine: Engine, tags: Sequence[str], path: Path) -> None:
    with writing_atomically(path) as file:
        if path.suffix in (".gz", ".tgz"):
            # The images are gigabytes, so speed matters more than the last few per cent.
            with gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file) as compressed:
                compressed.writelines(engine.images.save(tags))
        else:
            file.writelines(engine.images.save(tags))


def load(engine: Engine, path: Path) -> None:
    with path.open("rb") as archive:
        if failure := engine.images.load(archive):
            raise InputError(
                f"{path} could not be loaded: {failure}",
                "Name a file that `tflite-builder image save` wrote, or copy it again.",
            )
