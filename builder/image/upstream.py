"""The image for TensorFlow's own rules: another image of ours, with the Bazel that a tree needs."""

import json

from builder.digests import data_digest, tree_digest
from builder.engine.archives import Files
from builder.engine.client import Engine
from builder.image.building import ensure_image
from builder.image.toolchain import toolchain_context
from builder.locations import DOCKERFILES, files_under
from builder.pins import upstream_pins
from builder.progress import Progress


def ensure_upstream(engine: Engine, base: str, bazel: str | None, progress: Progress) -> str:
    """`bazel` is the release to download, or None to build with the pinned dependencies."""
    context = _download_context(bazel) if bazel else _pinned_context()
    tag = f"tflite-builder:upstream-{data_digest([base, tree_digest(context)])[:16]}"
    return ensure_image(engine, tag, "upstream", lambda *_: (base, context), progress)


def _pinned_context() -> Files:
    bazel, shared = upstream_pins()["pinned"]["bazel"], toolchain_context()
    return {
        **files_under(DOCKERFILES / "upstream-pinned"),
        **{name: shared[name] for name in ("conda_forge.py", "install_bazel.py")},
        "installer.txt": shared["pins/installer.txt"],
        "bazel.json": json.dumps({**bazel, "packages": [f"bazel={bazel['version']}"]}).encode(),
    }


def _download_context(version: str) -> Files:
    pin = {"version": version, "url": upstream_pins()["bazel_url"]}
    return {
        **files_under(DOCKERFILES / "upstream-download"),
        "bazel.json": json.dumps(pin).encode(),
    }
