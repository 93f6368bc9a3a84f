"""The engine's images."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import docker
import docker.errors

from builder.containers.engine.archives import Files, packed
from builder.containers.engine.credentials import login_for
from builder.containers.engine.failures import engine_call
from builder.containers.engine.ownership import OURS
from builder.support.errors import SetupError
from builder.toolchain.platforms import machine_of_engine

OnBytes = Callable[[int, int], None]
"""This is told how many bytes have been moved, and of how many that are known so far."""


@dataclass(frozen=True)
class Image:
    tag: str
    size: int
    labels: Mapping[str, str] = field(default_factory=dict, hash=False)
    arch: str = ""  # This is what `uname -m` prints on the machines that can run it.


@dataclass(frozen=True)
class UnnamedImage:
    id: str
    size: int
    steps: list[str]  # These are the commands that made it, the last one first.


class Images:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api

    def find(self, tag: str) -> Image | None:
        with engine_call("looking for an image"):
            try:
                found = self._api.inspect_image(tag)
            except docker.errors.NotFound:
                return None
        labels = (found.get("Config") or {}).get("Labels") or {}
        return Image(tag, found["Size"], labels, machine_of_engine(found["Architecture"]))

    def has(self, tag: str) -> bool:
        return self.find(tag) is not None

    def ours(self) -> list[Image]:
        """List the images that this program built and named, here or on another machine."""
        with engine_call("listing images"):
            listed = self._api.images(filters={"label": OURS})
        tags = [_without_registry(tag) for image in listed for tag in image["RepoTags"] or ()]
        found = (self.find(tag) for tag in tags if tag.startswith(f"{OURS}:"))
        return [image for image in found if image]

    def unnamed(self) -> list[UnnamedImage]:
        """List the images that have no name and that nothing is built on, whoever made them."""
        with engine_call("listing images"):
            return [
                UnnamedImage(
                    image["Id"],
                    image["Size"],
                    [step.get("CreatedBy") or "" for step in self._api.history(image["Id"])],
                )
                for image in self._api.images(filters={"dangling": True})
            ]

    def pull_public(self, tag: str, on_bytes: OnBytes) -> str | None:
        """Pull an image with no login, and return why that failed or None."""
        return self._pull(tag, {}, on_bytes)

    def pull(self, tag: str, on_bytes: OnBytes) -> str | None:
        """Pull an image with the user's login for its registry, and return why that failed."""
        try:
            login = login_for(tag)
        except SetupError:
            # The image may need no login. If it does, the broken helper is the thing to mend.
            if self.pull_public(tag, on_bytes) is None:
                return None
            raise
        return self._pull(tag, login, on_bytes)

    def push(self, tag: str, on_bytes: OnBytes) -> str | None:
        """Push an image, and return why that failed or None."""
        # Even an empty login is sent, because Docker 28.3.3 refuses a push without that header.
        login = login_for(tag)
        with engine_call("pushing an image"):
            events = self._api.push(tag, stream=True, decode=True, auth_config=login)
            return _first_error(_counting_bytes(events, on_bytes))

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

    def load(self, archive: Iterator[bytes]) -> str | None:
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

    def build(
        self,
        context: Files,
        tag: str,
        arguments: Mapping[str, str],
        network: str = "none",
        labels: Mapping[str, str] | None = None,
    ) -> Iterator[str]:
        """Build an image and yield the output. It has failed if `tag` does not exist afterwards."""
        api: Any = self._api
        # The engine has the base already. The SDK would still ask every helper for every login.
        api._set_auth_headers = lambda _headers: None
        with packed(context) as archive, engine_call("building an image"):
            for event in api.build(
                fileobj=archive,
                custom_context=True,
                tag=tag,
                buildargs=dict(arguments),
                labels=dict(labels or {}),
                network_mode=network,
                rm=True,
                forcerm=True,
                decode=True,
            ):
                yield from str(event.get("stream") or _error_in(event) or "").splitlines()

    def _pull(self, tag: str, login: dict[str, Any], on_bytes: OnBytes) -> str | None:
        with engine_call("pulling an image"):
            try:
                events = self._api.pull(tag, stream=True, decode=True, auth_config=login)
                return _first_error(_counting_bytes(events, on_bytes))
            except docker.errors.APIError as error:
                return str(error.explanation)


def _without_registry(name: str) -> str:
    """Podman puts a registry's name in front of a local tag."""
    return name.removeprefix("localhost/").removeprefix("docker.io/library/")


def _counting_bytes(
    events: Iterable[dict[str, Any]], on_bytes: OnBytes
) -> Iterator[dict[str, Any]]:
    """Pass the events on, and add up what they say of each layer."""
    moved: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for event in events:
        detail = event.get("progressDetail") or {}
        if event.get("status") in ("Downloading", "Pushing") and detail.get("total"):
            sizes[event["id"]] = detail["total"]
            moved[event["id"]] = min(detail.get("current", 0), detail["total"])
            on_bytes(sum(moved.values()), sum(sizes.values()))
        yield event


def _first_error(events: Iterable[dict[str, Any]]) -> str | None:
    """Read a response to its end. A failure can arrive inside one that began as a success."""
    errors = [error for event in events if (error := _error_in(event))]
    return errors[0] if errors else None


def _error_in(event: Mapping[str, Any]) -> str | None:
    """Docker has deprecated `error`, and may send only `errorDetail`."""
    if detail := event.get("errorDetail"):
        return str(detail.get("message") or event.get("error") or detail)
    return str(event["error"]) if "error" in event else None
