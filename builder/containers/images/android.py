"""The Android image: the toolchain image and an NDK."""

import json
import tarfile
import tempfile
from pathlib import Path
from typing import TextIO

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.building import ensure_image
from builder.containers.images.toolchain import ensure_toolchain, toolchain_tag
from builder.support.digests import data_digest, tree_digest
from builder.support.errors import SetupError
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.ndk import TOOLCHAIN, Ndk
from builder.toolchain.pins import android_pins

_NDK_HOST = "x86_64"


def android_tag(ndk: Ndk) -> str:
    inputs = [toolchain_tag(_NDK_HOST), tree_digest(_context(ndk))]
    return f"tflite-builder:android-{data_digest(inputs)[:16]}-{_NDK_HOST}"


def ensure_android(engine: Engine, ndk: Ndk, progress: Progress) -> str:
    if engine.facts.arch != _NDK_HOST:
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
        "ndk.json": json.dumps(ndk_download).encode(),
        "ndk-identity": ndk.identity.encode(),
    }


def _pack_supplied(ndk: Ndk, archive: Path) -> None:
    """Pack the user's own NDK, if any, as the Dockerfile unpacks it into /opt."""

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
