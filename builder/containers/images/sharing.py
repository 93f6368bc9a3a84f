"""A team's prebuilt images. A tag is a hash of its inputs, so it means one thing everywhere."""

import gzip
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from builder.containers.engine.client import Engine
from builder.support.atomic_files import writing_atomically
from builder.support.errors import InputError, SetupError
from builder.support.progress import Progress, Update, showing_bytes
from builder.support.units import MIB

SETTING = "TFLITE_BUILDER_IMAGE_REPOSITORY"
_REPOSITORY = re.compile(r"([\w.-]+(:\d+)?/)?[a-z0-9._-]+(/[a-z0-9._-]+)*", re.ASCII)


def team_repository() -> str | None:
    return os.environ.get(SETTING) or None


def require_repository(repository: str) -> None:
    if not _REPOSITORY.fullmatch(repository):
        public_part = repository.rpartition("@")[2].partition("?")[0]
        raise InputError(
            f"{public_part!r} is not an image repository.",
            "Write it with no tag, such as registry.example/team/tflite-builder.",
        )


def name_in(repository: str, tag: str) -> str:
    """The name under which a team's repository holds one of our images."""
    require_repository(repository)
    return f"{repository}:{tag.rpartition(':')[2]}"


def pull_prebuilt(engine: Engine, repository: str, tag: str, progress: Progress) -> None:
    remote = name_in(repository, tag)
    user_has_the_name = engine.images.has(remote)
    with progress.step(f"Pulling {remote}") as step:
        if failure := engine.images.pull(remote, showing_bytes(step.update)):
            raise SetupError(
                f"{remote} could not be pulled: {failure}",
                "Check `docker login`, and that this release has run `tflite-builder image push` "
                f"on a {engine.facts.arch} engine. To build the image here, unset {SETTING}.",
            )
    try:
        _require_own_architecture(engine, remote)
        engine.images.add_tag(remote, tag)
    finally:
        if not user_has_the_name:
            engine.images.remove(remote)


def _require_own_architecture(engine: Engine, tag: str) -> None:
    """An engine pulls an image for another machine without complaint, if there is no other."""
    image = engine.images.find(tag)
    if image and image.arch != engine.facts.arch:
        raise SetupError(
            f"{tag} is for {image.arch}, and this engine is {engine.facts.arch}.",
            f"Run `tflite-builder image push` on a {engine.facts.arch} engine, or unset {SETTING}.",
        )


def push(engine: Engine, repository: str, tag: str, progress: Progress) -> str:
    remote = name_in(repository, tag)
    user_has_the_name = engine.images.has(remote)
    engine.images.add_tag(tag, remote)
    try:
        with progress.step(f"Pushing {remote}") as step:
            if failure := engine.images.push(remote, showing_bytes(step.update)):
                raise SetupError(
                    f"{remote} could not be pushed: {failure}", "Check `docker login`."
                )
    finally:
        if not user_has_the_name:
            engine.images.remove(remote)
    return remote


def save(engine: Engine, tags: Sequence[str], path: Path, update: Update) -> None:
    # Layers that images share stand once in the archive, so this is at most its size.
    size = sum(image.size for tag in tags if (image := engine.images.find(tag)))
    chunks = _counted(engine.images.save(tags), size, update)
    with writing_atomically(path) as file:
        if path.suffix in (".gz", ".tgz"):
            # The images are gigabytes, so speed matters more than the last few per cent.
            with gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file) as compressed:
                compressed.writelines(chunks)
        else:
            file.writelines(chunks)


def load(engine: Engine, path: Path, update: Update) -> None:
    with path.open("rb") as archive:
        chunks = iter(lambda: archive.read(MIB), b"")
        if failure := engine.images.load(_counted(chunks, path.stat().st_size, update)):
            raise InputError(
                f"{path} could not be loaded: {failure}",
                "Name a file that `tflite-builder image save` wrote, or copy it again.",
            )


def _counted(chunks: Iterator[bytes], size: int, update: Update) -> Iterator[bytes]:
    show, done = showing_bytes(update), 0
    for chunk in chunks:
        done += len(chunk)
        show(done, max(done, size))
        yield chunk
