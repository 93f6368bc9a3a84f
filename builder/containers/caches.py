"""What this program caches, and only that."""

import json

from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files
from builder.containers.images.toolchain import toolchain_tag
from builder.containers.volumes import CACHE, CACHE_VOLUME, DOWNLOADS, DOWNLOADS_VOLUME
from builder.guest.prune import prune
from builder.support.errors import SetupError
from builder.support.folders import state_folder
from builder.support.locks import engine_lock
from builder.support.progress import Progress
from builder.support.units import MIB

CONVERSIONS_FOLDER = "conversions"

_MEMORY = 512 * MIB
_VOLUMES = {CACHE_VOLUME: CACHE, DOWNLOADS_VOLUME: DOWNLOADS}
_CACHES = {
    "compiles": (f"{CACHE}/bazel", "*/??/*"),
    "downloads": (DOWNLOADS, "content_addressable/*/*"),
}


Sizes = dict[str, dict[str, int]]


def survey_caches(engine: Engine, limit: int | None, progress: Progress) -> Sizes:
    """The bytes in each cache, once they have been pruned to `limit` in all.

    Conversions, which are on this machine, have the first call on that room.
    """
    here = prune({"conversions": (str(state_folder(CONVERSIONS_FOLDER)), "*")}, limit)
    rest = None if limit is None else limit - here["conversions"]["bytes"]
    return _survey_volumes(engine, rest, progress) | here


def _survey_volumes(engine: Engine, limit: int | None, progress: Progress) -> Sizes:
    volumes = {name: folder for name, folder in _VOLUMES.items() if engine.has_volume(name)}
    if not volumes:
        return {name: {"bytes": 0, "removed_bytes": 0} for name in _CACHES}
    image = max((i.tag for i in engine.images.ours()), key=toolchain_tag().__eq__, default=None)
    if image is None:
        raise SetupError(
            "It takes one of our images to look inside the cache, and the engine has none.",
            f"Run `tflite-builder image build`, or `docker volume rm {' '.join(volumes)}`.",
        )
    engine.remove_orphans()
    # Builds start under the same lock, so none can lose a file that it counts on.
    with engine_lock(engine.facts.id, "engine's memory", progress.note):
        if limit is not None and any(map(engine.is_mounted, volumes)):
            raise SetupError("A build is using the cache.", "Prune it once that has ended.")
        spec = ContainerSpec(image, guest_command("prune"), _MEMORY, volumes)
        with engine.container(spec) as container:
            container.send(guest_files({"caches": _CACHES, "limit": limit}))
            output = "\n".join(container.run())
            if container.wait().code:
                raise SetupError(f"The cache could not be read: {output[-500:]}", "Try again.")
    return dict(json.loads(output))
