"""The Android image: the toolchain image, an NDK and ruy's source."""

import json
import os
import tarfile
import tempfile
from pathlib import Path
from typing import TextIO

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.building import ensure_image
from builder.containers.images.toolchain import ensure_toolchain, sources_json, toolchain_tag
from builder.support.digests import data_digest, tree_digest
from builder.support.errors import SetupError
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.ndk import TOOLCHAIN, Ndk
from builder.toolchain.pins import android_pins

_RUY_SETTING = "TFLITE_BUILDER_RUY_SOURCE"


def android_tag(ndk: Ndk) -> str:
    ruy = supplied_ruy()
    ruy_digest = tree_digest(files_under(ruy / "ruy")) if ruy else None
    inputs = [toolchain_tag(), tree_digest(_context(ndk)), ruy_digest]
    return f"tflite-builder:android-{data_digest(inputs)[:16]}"


def ensure_android(engine: Engine, ndk: Ndk, progress: Progress) -> str:
    if engine.facts.arch != "x86_64":
        raise SetupError(
            f"Google's Linux NDK runs only on x86_64, and this engine is {engine.facts.arch}.",
            "Set DOCKER_HOST to an x86_64 engine, or leave Android out with --only.",
        )
    tag, base = android_tag(ndk), ensure_toolchain(engine, progress)
    with tempfile.TemporaryDirectory() as folder:

        def prepare(update: Update, _log: TextIO) -> tuple[str, Files]:
            update("packing local files", None)
            archive = Path(folder, "supplied.tar")
            _pack_supplied(ndk, archive)
            return base, {**_context(ndk), "supplied.tar": archive}

        return ensure_image(engine, tag, "Android", prepare, progress)


def _context(ndk: Ndk) -> Files:
    # The user's own NDK arrives in supplied.tar, which leaves nothing to download.
    ndk_download = {} if ndk.folder else android_pins().ndks[ndk.version].model_dump()
    return {
        **files_under(DOCKERFILES / "android"),
        "fetch_sources.py": DOCKERFILES / "toolchain/fetch_sources.py",
        "sources.json": sources_json({"ruy": android_pins().ruy}),
        "ndk.json": json.dumps(ndk_download).encode(),
        "ndk-identity": ndk.identity.encode(),
    }


def supplied_ruy() -> Path | None:
    folder = os.environ.get(_RUY_SETTING)
    if folder and not Path(folder, "ruy/ruy.h").is_file():
        raise SetupError(
            f"{_RUY_SETTING}: {folder} has no ruy/ruy.h.",
            f"Name an unpacked copy of ruy {android_pins().ruy.version}, or unset it.",
        )
    return Path(folder) if folder else None


def _pack_supplied(ndk: Ndk, archive: Path) -> None:
    """Pack the user's own NDK and ruy, if any, as the Dockerfile unpacks them into /opt."""

    def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        member.uid = member.gid = 0
        # The slim workspace brings its own Bazel packages.
        return None if member.name.endswith(("/BUILD", "/BUILD.bazel")) else member

    with tarfile.open(archive, "w") as tar:
        # The engine takes an archive with no members for a plain file, so one is always added.
        tar.add(
            DOCKERFILES / "android/Dockerfile", "setup/android.Dockerfile", filter=owned_by_root
        )
        if ndk.folder:
            tar.add((ndk.folder / TOOLCHAIN).resolve(), f"ndk/{TOOLCHAIN}", filter=owned_by_root)
        if ruy := supplied_ruy():
            tar.add((ruy / "ruy").resolve(), "sources/ruy/ruy", filter=owned_by_root)
