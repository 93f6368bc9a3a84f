"""The image for a tree that downloads its own dependencies, with the Bazel that it names."""

import json

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.building import ensure_image
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress
from builder.toolchain.pins import upstream_pins


def ensure_upstream(engine: Engine, base: str, bazel: str, progress: Progress) -> str:
    """`base` is another image of ours, which has the parts for TensorFlow's own rules."""
    pin = {"version": bazel, "url": upstream_pins().bazel_url}
    context: Files = {
        **files_under(DOCKERFILES / "upstream-download"),
        "bazel.json": json.dumps(pin).encode(),
    }
    digest = data_digest([base, tree_digest(context)])[:16]
    tag = f"tflite-builder:upstream-{digest}-{engine.facts.arch}"
    return ensure_image(engine, tag, "upstream", lambda *_: (base, context), progress)
