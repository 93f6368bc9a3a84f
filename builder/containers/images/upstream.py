"""The image for TensorFlow's own rules: another image of ours, with the Bazel that a tree needs."""

import json

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.building import ensure_image
from builder.containers.images.toolchain import toolchain_context
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress
from builder.toolchain.pins import upstream_pins


def ensure_upstream(engine: Engine, base: str, bazel: str | None, progress: Progress) -> str:
    """`bazel` is the release to download, or None to build with the pinned dependencies."""
    context = _download_context(bazel) if bazel else _pinned_context()
    tag = f"tflite-builder:upstream-{data_digest([base, tree_digest(context)])[:16]}"
    return ensure_image(engine, tag, "upstream", lambda *_: (base, context), progress)


def _pinned_context() -> Files:
    bazel, shared = upstream_pins().pinned.bazel, toolchain_context()
    return {
        **files_under(DOCKERFILES / "upstream-pinned"),
        **{name: shared[name] for name in ("conda_forge.py", "install_bazel.py")},
        "installer.txt": shared["pins/installer.txt"],
        "bazel.json": bazel.model_dump_json().encode(),
    }


def _download_context(version: str) -> Files:
    pin = {"version": version, "url": upstream_pins().bazel_url}
    return {
        **files_under(DOCKERFILES / "upstream-download"),
        "bazel.json": json.dumps(pin).encode(),
    }
