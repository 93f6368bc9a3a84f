"""Measures and prunes what this program has cached, and nothing else."""

from builder.containers.capacity.admission import admission_lock
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command, guest_files, raise_for_traceback
from builder.containers.volumes import CACHE, CACHE_VOLUME, DOWNLOADS, DOWNLOADS_VOLUME
from builder.guest.messages import decode
from builder.guest.prune import CacheFolder, CacheSize, PruneAnswer, PruneJob, prune
from builder.support.errors import SetupError
from builder.support.folders import state_folder
from builder.support.progress import Progress
from builder.support.units import MIB

CONVERSIONS_FOLDER = "conversions"

# Each conversion is a folder named by a digest. Anything else beside them is not ours.
_CONVERSION_PATTERN = "[0-9a-f]" * 32
_PRUNER_MEMORY = 512 * MIB
_VOLUMES = {CACHE_VOLUME: CACHE, DOWNLOADS_VOLUME: DOWNLOADS}
# The patterns follow the layouts of Bazel's disk cache and its repository cache.
_CACHES_IN_VOLUMES = {
    "compiles": CacheFolder(f"{CACHE}/bazel", "*/??/*"),
    "downloads": CacheFolder(DOWNLOADS, "content_addressable/*/*"),
}


def survey_caches(engine: Engine, limit: int | None, progress: Progress) -> dict[str, CacheSize]:
    """Prune the caches to `limit` bytes in all, if there is one, and return the size of each.

    Conversions, which are on this machine, have the first call on that room.
    """
    conversions = CacheFolder(str(state_folder(CONVERSIONS_FOLDER)), _CONVERSION_PATTERN)
    local_sizes = prune(PruneJob({"conversions": conversions}, limit)).sizes
    room_left = None if limit is None else limit - local_sizes["conversions"].kept
    return _survey_volumes(engine, room_left, progress) | local_sizes


def _survey_volumes(engine: Engine, limit: int | None, progress: Progress) -> dict[str, CacheSize]:
    volumes = {name: folder for name, folder in _VOLUMES.items() if engine.volumes.has(name)}
    if not volumes:
        return dict.fromkeys(_CACHES_IN_VOLUMES, CacheSize(kept=0, removed=0))
    image = _any_image_of_ours(engine)
    if image is None:
        raise SetupError(
            "It takes one of our images to look inside the cache, and the engine has none.",
            f"Run `tflite-builder image build`, or `docker volume rm {' '.join(volumes)}`.",
        )
    engine.remove_orphans()
    # Builds start under the same lock, so none can lose a file that it counts on.
    with admission_lock(engine, progress):
        if limit is not None and any(map(engine.volumes.is_mounted, volumes)):
            raise SetupError("A build is using the cache.", "Prune it once that has ended.")
        spec = ContainerSpec(image, guest_command("prune"), _PRUNER_MEMORY, volumes)
        with engine.container(spec) as container:
            container.send(guest_files(PruneJob(_CACHES_IN_VOLUMES, limit)))
            output = "\n".join(container.run())
            exit_code = container.wait().code
            raise_for_traceback("prune", exit_code, output)
            if exit_code != 0:
                raise SetupError(f"The cache could not be read: {output[-500:]}", "Try again.")
    return decode(PruneAnswer, output).sizes


def _any_image_of_ours(engine: Engine) -> str | None:
    """Any that the engine can run will do, because only Python is needed."""
    return next(
        (image.tag for image in engine.images.ours() if image.arch == engine.facts.arch), None
    )
