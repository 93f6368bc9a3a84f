"""The engine's volumes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import docker
import docker.errors

from builder.containers.engine.failures import engine_call
from builder.containers.engine.ownership import OURS, is_orphan, owner_labels, unique_name
from builder.support.errors import SetupError
from builder.support.interrupts import uninterrupted


class Volumes:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api

    def ensure(self, name: str) -> str:
        """Create a volume that outlives this process, unless it exists, and return its name."""
        with engine_call("creating a volume"):
            try:
                self._api.inspect_volume(name)
            except docker.errors.NotFound:
                self._api.create_volume(name, labels={OURS: ""})
        return name

    @contextmanager
    def temporary(self) -> Iterator[str]:
        name = unique_name()
        try:
            with engine_call("creating a volume"):
                self._api.create_volume(name, labels=owner_labels())
            yield name
        finally:
            self._remove(name)

    def has(self, name: str) -> bool:
        """Say whether this program made a volume of that name."""
        return any(volume["Name"] == name for volume in self._ours())

    def is_mounted(self, name: str) -> bool:
        with engine_call("listing containers"):
            return bool(self._api.containers(all=True, filters={"volume": name}))

    def remove_orphans(self) -> None:
        for volume in self._ours():
            if is_orphan(volume["Labels"]):
                self._remove(volume["Name"])

    def _ours(self) -> list[dict[str, Any]]:
        with engine_call("listing volumes"):
            return self._api.volumes(filters={"label": OURS})["Volumes"] or []

    def _remove(self, name: str) -> None:
        # If the engine is gone, the next run finds the volume as an orphan.
        with uninterrupted(), suppress(SetupError), engine_call("removing a volume"):
            self._api.remove_volume(name)
