"""The engine, Docker or Podman, as the rest of the program sees it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

import docker

from builder.containers.engine.connection import open_api
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.engine.containers import Containers
from builder.containers.engine.facts import EngineFacts, read_facts
from builder.containers.engine.images import Images
from builder.containers.engine.volumes import Volumes


class Engine:
    def __init__(self, api: docker.APIClient) -> None:
        self._api = api
        self.images = Images(api)
        self.containers = Containers(api)
        self.volumes = Volumes(api)

    @cached_property
    def facts(self) -> EngineFacts:
        return read_facts(self._api)

    def container(self, spec: ContainerSpec) -> AbstractContextManager[Container]:
        """Create a container, with a memory limit and no swap, that goes when the block ends."""
        return self.containers.temporary(spec, self.facts)

    def temporary_volume(self) -> AbstractContextManager[str]:
        """Create a volume that goes when the block ends."""
        return self.volumes.temporary()

    def remove_orphans(self) -> int:
        """Remove what killed runs of this program left behind, and count the containers."""
        # The containers go first, because a volume cannot be removed while one mounts it.
        removed = self.containers.remove_orphans()
        self.volumes.remove_orphans()
        return removed


@contextmanager
def connect() -> Iterator[Engine]:
    with open_api() as api:
        yield Engine(api)
