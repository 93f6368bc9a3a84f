"""Adds parts to an image, which keeps its name. A label says which parts it has."""

from collections.abc import Iterable, Sequence
from typing import TextIO, get_args

from builder.containers import network
from builder.containers.capacity.admission import admitted
from builder.containers.engine.client import Engine
from builder.containers.engine.container import Container, ContainerSpec
from builder.containers.engine.failures import FREE_DISK
from builder.containers.engine.images import Image
from builder.containers.engine.ownership import OURS
from builder.containers.guest_programs import guest_command, guest_files, raise_for_traceback
from builder.containers.images import source_archives
from builder.containers.images.sharing import SETTING, pull_prebuilt, team_repository
from builder.guest.messages import decode_event, encode
from builder.guest.parts.messages import (
    CERTIFICATES,
    InstallEvent,
    InstallFailed,
    InstallJob,
    InstallProgress,
    Part,
)
from builder.support.digests import data_digest
from builder.support.errors import NotEnoughMemoryError, SetupError
from builder.support.locks import engine_lock
from builder.support.logs import new_log
from builder.support.progress import Progress, Update
from builder.support.secrets import redacted
from builder.support.units import MIB, format_bytes_of, format_memory
from builder.toolchain import image_paths
from builder.toolchain.pins import pins

PARTS_LABEL = f"{OURS}.parts"

_LEAST_MEMORY = 640 * MIB
_AMPLE_MEMORY = 2048 * MIB
_NAMES_SHOWN = 4


def parts_in(image: Image) -> list[str]:
    return [entry.partition("@")[0] for entry in _entries(image)]


def missing_parts(engine: Engine, tag: str, parts: Iterable[Part]) -> list[Part]:
    present = _entries(engine.images.find(tag))
    return [part for part in dict.fromkeys(parts) if _entry_for(part) not in present]


def ensure_parts(engine: Engine, tag: str, parts: Sequence[Part], progress: Progress) -> str:
    """Return `tag` once that image has these parts."""
    if not missing_parts(engine, tag, parts):
        return tag
    with engine_lock(engine.facts.id, f"image {tag}", progress.note):
        # Another process may have added them while this one waited.
        while missing := missing_parts(engine, tag, parts):
            if repository := team_repository():
                _pull_with(missing, engine, repository, tag, progress)
            else:
                _install(missing, engine, tag, progress)
    return tag


def _entries(image: Image | None) -> list[str]:
    return (
        image.labels.get(PARTS_LABEL, "").split(",")
        if image and PARTS_LABEL in image.labels
        else []
    )


def _entry_for(part: Part) -> str:
    return f"{part.name}@{data_digest(encode(part))[:8]}"


def _pull_with(
    parts: Sequence[Part], engine: Engine, repository: str, tag: str, progress: Progress
) -> None:
    """A teammate may have pushed the image again since it was pulled, with more in it."""
    pull_prebuilt(engine, repository, tag, progress)
    if missing := missing_parts(engine, tag, parts):
        raise SetupError(
            f"The image in {repository} lacks {_names(part.name for part in missing)}.",
            "Run `tflite-builder image push --recipe RECIPE` on a machine with a network. "
            f"To download them here, unset {SETTING}.",
        )


def _install(parts: Sequence[Part], engine: Engine, tag: str, progress: Progress) -> None:
    settings = engine.containers.configured_proxies() | network.download_settings()
    settings = network.as_seen_from_containers(settings, engine.facts)
    job = InstallJob(
        parts=parts,
        receipts=image_paths.RECEIPTS,
        solver=pins().conda_solver,
        snapshot=pins().sources.snapshot,
        source_mirror=source_archives.mirror_address(engine.facts),
        environment=settings,
    )
    files = {
        **guest_files(job),
        **source_archives.supplied_files(parts),
        CERTIFICATES: network.ca_bundle(),
    }
    admission = admitted(
        engine,
        tag,
        progress,
        needed=_LEAST_MEMORY,
        limit=None,
        spec_for=lambda capacity: _installer(tag, min(capacity.free, _AMPLE_MEMORY)),
    )
    before = engine.images.find(tag)
    assert before, "the caller has made sure of the image"
    entries = {*_entries(before), *map(_entry_for, parts)}
    labels = {OURS: before.labels.get(OURS, ""), PARTS_LABEL: ",".join(sorted(entries))}
    with admission as (container, _), new_log("parts").open("w", encoding="utf-8") as log:
        with progress.step(f"Fetching {_names(part.name for part in parts)} (once)") as step:
            container.send(files)
            _run_installer(engine, container, step.update, log)
        with progress.step("Adding them to the image"):
            grown = container.commit(labels)
    # The lock holds only one user's builds. If another has added parts, ours go on top of those.
    if _entries(engine.images.find(tag)) != _entries(before):
        engine.images.remove(grown)
        return
    engine.images.add_tag(grown, tag)
    assert not missing_parts(engine, tag, parts), "the engine has dropped the image's label"


def _installer(tag: str, memory: int) -> ContainerSpec:
    command = guest_command("parts.install")
    return ContainerSpec(tag, command, memory // MIB * MIB, network=True, becomes_an_image=True)


def _run_installer(engine: Engine, container: Container, update: Update, log: TextIO) -> None:
    failure = None
    other_lines = []
    for line in container.run():
        print(redacted(line), file=log)
        match decode_event(get_args(InstallEvent), line):
            case InstallProgress() as state:
                _show(state, update)
            case InstallFailed() as event:
                failure = event
            case None:
                other_lines.append(line)

    ended = container.wait()
    if ended.oom_killed:
        raise NotEnoughMemoryError(
            "Out of memory while the image's parts were unpacked.",
            f"Give the engine {format_memory(_AMPLE_MEMORY)} of free memory, and try again.",
        )
    raise_for_traceback("parts.install", ended.code, "\n".join(other_lines))
    if ended.code:
        failure = failure or InstallFailed(f"its container ended with exit code {ended.code}")
        reason = failure.reason.replace("\n", "\n  ")
        raise SetupError(
            f"The image could not be completed:\n  {reason}",
            f"{_remedy(failure, engine)}\nFull log: {log.name}",
        )


def _show(state: InstallProgress, update: Update) -> None:
    names = _names(state.unfinished, most=_NAMES_SHOWN)
    if not state.is_downloading:
        update(f"trying {names}", None)
    elif state.bytes_known:
        amount = format_bytes_of(state.bytes_done, state.bytes_known)
        update(f"{amount} | {names}", state.bytes_done / state.bytes_known)
    else:
        update("reading the indexes", None)


def _remedy(failure: InstallFailed, engine: Engine) -> str:
    if "no space left" in failure.reason.lower():
        return FREE_DISK
    remedy = network.network_remedy(engine.facts)
    return f"{remedy}\n{source_archives.REMEDY}" if failure.is_source_archive else remedy


def _names(names: Iterable[str], most: int = 12) -> str:
    listed = list(names)
    if len(listed) > most:
        return f"{', '.join(listed[:most])} and {len(listed) - most} more"
    return ", ".join(listed)
