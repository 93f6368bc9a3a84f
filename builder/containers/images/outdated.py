"""Tells this release's images from those that other releases left."""

import re

from builder.containers.engine.client import Engine
from builder.containers.engine.images import Image, UnnamedImage
from builder.containers.images.debian import ROOT_LABEL
from builder.containers.images.tensorflow import tensorflow_tag
from builder.containers.images.toolchain import toolchain_tag

# Earlier releases put no architecture in a tag.
_OUR_TAG = re.compile(r"tflite-builder:([a-z]+-)?[0-9a-f]{16}(-(x86_64|aarch64))?")
# They also built in stages, and an engine keeps each stage, with no name or label. This matches
# the last command of every one of those stages.
_END_OF_OUR_STAGE = re.compile(
    r"/opt/setup/(install_bazel\.py|install_targets\.py|install_foreign_jvm\.sh|fetch_sources\.py)"
    r"|--requirement /opt/setup/(installer|reference|requirements)\.txt"
    r"|install_bazel\.py bazel\.json /opt/upstream-bazel"
)


def is_current(image: Image, engine: Engine) -> bool:
    """Say whether it is one of this release's images for this engine, or is built on one."""
    arch = engine.facts.arch
    return image.labels.get(ROOT_LABEL) in (toolchain_tag(arch), tensorflow_tag(arch))


def is_named_by_us(image: Image) -> bool:
    """An image that the user built on one of ours inherits our labels, so they prove nothing."""
    return bool(_OUR_TAG.fullmatch(image.tag))


def outdated_images(engine: Engine) -> list[str]:
    """List, by tag or by ID, the images of ours that this release has no use for."""
    named = sorted(
        image.tag
        for image in engine.images.ours()
        if is_named_by_us(image) and not is_current(image, engine)
    )
    return named + [image.id for image in engine.images.unnamed() if _is_our_stage(image)]


def _is_our_stage(image: UnnamedImage) -> bool:
    return bool(image.steps and _END_OF_OUR_STAGE.search(image.steps[0]))
