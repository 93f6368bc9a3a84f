"""The engine's images."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import docker
import docker.errors

from builder.containers.engine.archives import Files, packed
from builder.containers.engine.failures import engine_call
from builder.containers.engine.ownership import OURS


@dataclass(frozen=True)
class Image:
    tag: str
    size: int
    layers: tuple[str, ...]


class Images:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api

    def has(self, tag: str) -> bool:
        with engine_call("looking for an image"):
            try:
                return bool(self._api.inspect_image(tag))
            except docker.errors.NotFound:
                return False

    def ours(self) -> list[Image]:
        """List the images that this program built and named, here or on another machine."""
        images = []
        with engine_call("listing images"):
            for listed in self._api.images(filters={"label": OURS}):
                for tag in map(_without_registry, listed["RepoTags"] or ()):
                    if tag.startswith(f"{OURS}:"):
                        layers = self._api.inspect_image(tag)["RootFS"]["Layers"]
                        images.append(Image(tag, listed["Size"], tuple(layers)))
        return images

    def pull(self, tag: str) -> str | None:
        """Pull an image, and return why that failed or None."""
        with engine_call("pulling an image"):
            try:
                return _first_error(self._api.pull(tag, stream=True, decode=True))
            except docker.errors.APIError as error:
                return str(error.explanation)

    def push(self, tag: str) -> str | None:
        """Push an image, and return why that failed or None."""
        with engine_call("pushing an image"):
            return _first_error(self._api.push(tag, stream=True, decode=True))

    def add_tag(self, existing: str, tag: str) -> None:
        repository, _, version = tag.rpartition(":")
        with engine_call("naming an image"):
            self._api.tag(existing, repository, version)

    def remove(self, tag: str) -> None:
        with engine_call("removing an image"):
            self._api.remove_image(tag)

    def save(self, tags: Iterable[str]) -> Iterator[bytes]:
        """Stream one archive of all the images, in which shared layers stand once."""
        # The SDK has a call for one image only, so the request is made by hand.
        api: Any = self._api
        with engine_call("saving images"):
            response = api.get(
                api._url("/images/get"), params={"names": list(tags)}, stream=True, timeout=None
            )
            api._raise_for_status(response)
            yield from response.iter_content(1 << 20)

    def load(self, archive: IO[bytes]) -> str | None:
        """Load an archive of images, and return why that failed or None."""
        with engine_call("loading images"):
            try:
                return _first_error(self._api.load_image(archive))
            except docker.errors.APIError as error:
                return str(error.explanation)

    def import_root(self, root_archive: Path, tag: str) -> None:
        """Make an image from an archive of a root file system."""
        repository, _, version = tag.rpartition(":")
        with engine_call("importing an image"):
            self._api.import_image_from_file(str(root_archive), repository, version)

    def build(self, context: Files, tag: str, arguments: Mapping[str, str]) -> Iterator[str]:
        """Build an image and yield the output. It has failed if `tag` does not exist afterwards."""
        with packed(context) as archive, engine_call("building an image"):
            for event in self._api.build(
                fileobj=archive,
                custom_context=True,
                tag=tag,
                buildargs=dict(arguments),
                labels={OURS: ""},
                network_mode="host",  # A proxy or mirror may be reachable only from there.
                rm=True,
                forcerm=True,
                decode=True,
            ):
                yield from str(event.get("stream") or event.get("error") or "").splitlines()


def _without_registry(name: str) -> str:
    """Podman puts a registry's name in front of a local tag."""
    return name.removeprefix("localhost/").removeprefix("docker.io/library/")


def _first_error(events: Iterable[dict[str, Any]]) -> str | None:
    """Read a response to its end. A failure can arrive inside one that began as a success."""
    errors = [str(event["error"]) for event in events if "error" in event]
    return errors[0] if errors else None
