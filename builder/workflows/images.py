"""Looks after this program's images outside a build."""

import re
from collections.abc import Sequence

from builder.containers.capacity.admission import require_disk
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.client import Engine
from builder.containers.engine.images import Image
from builder.containers.images.tensorflow import tensorflow_tag
from builder.containers.images.toolchain import ensure_toolchain, toolchain_tag
from builder.support.errors import InputError, suggest
from builder.support.progress import Progress

_OUR_TAG = re.compile(r"tflite-builder:([a-z]+-)?[0-9a-f]{16}")


def build_toolchain_image(engine: Engine) -> str:
    if not engine.images.has(toolchain_tag()):
        require_disk(measure_capacity(engine, None), has_image=False)
    return ensure_toolchain(engine, Progress())


def survey_images(engine: Engine) -> dict[Image, bool]:
    """Say of each image whether it is current: one of this release's, or built on one."""
    images = sorted(engine.images.ours(), key=lambda image: image.tag)
    roots = [image for image in images if image.tag in (toolchain_tag(), tensorflow_tag())]
    return {image: any(_is_built_on(image, root) for root in roots) for image in images}


def prunable_images(engine: Engine) -> list[str]:
    """List the outdated images that this program named.

    An image that the user built on one of ours inherits our label, so the label proves nothing.
    """
    outdated = [image.tag for image, is_current in survey_images(engine).items() if not is_current]
    return [tag for tag in outdated if _OUR_TAG.fullmatch(tag)]


def images_to_share(engine: Engine, tags: Sequence[str]) -> list[str]:
    """Check the tags that the user named. With none, choose every current image."""
    if not tags:
        build_toolchain_image(engine)
        return [image.tag for image, is_current in survey_images(engine).items() if is_current]
    known = [image.tag for image in survey_images(engine)]
    for tag in tags:
        if tag not in known:
            raise InputError(f"The engine has no image {tag} of ours.", suggest(tag, known))
    return list(tags)


def _is_built_on(image: Image, root: Image) -> bool:
    return image.layers[: len(root.layers)] == root.layers
