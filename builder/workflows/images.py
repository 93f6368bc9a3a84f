"""Looks after this program's images outside a build."""

from collections.abc import Sequence

from builder.containers.capacity.admission import require_disk
from builder.containers.capacity.measuring import measure_capacity
from builder.containers.engine.client import Engine
from builder.containers.engine.images import Image
from builder.containers.images.debian import ROOT_LABEL
from builder.containers.images.outdated import is_current, is_named_by_us
from builder.containers.images.parts import ensure_parts
from builder.containers.images.tensorflow import ensure_tensorflow
from builder.containers.images.toolchain import ensure_toolchain, existing_toolchain
from builder.guest.parts.messages import Part
from builder.planning.plan import Plan
from builder.prepare.resolved_build import resolve_build
from builder.support.errors import InputError, suggest
from builder.support.progress import Progress
from builder.toolchain.emulation import Target
from builder.toolchain.linux_targets import python_parts
from builder.toolchain.parts.linux import jvm_parts
from builder.toolchain.parts.python import stable_abi_headers
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import PLATFORMS
from builder.workflows.image_for_build import image_for_build

_USUAL_PLATFORMS = ("linux-aarch64", "linux-x86_64")


def usual_parts(engine_arch: str) -> list[Part]:
    """These serve any recipe for the usual platforms, in the slim workspace."""
    parts = [stable_abi_headers()]
    for platform in (PLATFORMS[name] for name in _USUAL_PLATFORMS):
        parts += jvm_parts(Target(platform, engine_arch))
        for series in numpy_versions():
            parts += python_parts(platform, engine_arch, series)
    return parts


def build_images(engine: Engine, plans: Sequence[Plan], progress: Progress) -> list[str]:
    """Fetch all that these recipes need or, if there are none, the usual parts."""
    builds = [resolve_build(plan, plan.kinds(), progress) for plan in plans]
    if not existing_toolchain(engine):
        require_disk(engine, measure_capacity(engine, None), has_image=False)
    if not builds:
        return [ensure_toolchain(engine, progress, usual_parts(engine.facts.arch))]

    tags = []
    for build in builds:
        plan = build.plan
        tags.append(image_for_build(build, build.kinds, plan.runtime, engine, progress))
        if plan.tensorflow_models or any(each.summary.flex_nodes for each in plan.runtime.models):
            tags.append(ensure_tensorflow(engine, progress))
    return list(dict.fromkeys(tags))


def survey_images(engine: Engine) -> dict[Image, bool]:
    """Say of each image whether it is current."""
    images = sorted(engine.images.ours(), key=lambda image: image.tag)
    return {image: is_current(image, engine) for image in images}


def images_to_share(
    engine: Engine, tags: Sequence[str], plans: Sequence[Plan], progress: Progress
) -> list[str]:
    """Check the tags that the user named. With none, complete and choose every current image."""
    if tags and plans:
        raise InputError("--tag and --recipe cannot be used together.", "Leave out one of them.")
    if tags:
        known = [image.tag for image in survey_images(engine)]
        for tag in tags:
            if tag not in known:
                raise InputError(f"The engine has no image {tag} of ours.", suggest(tag, known))
        return list(tags)

    built = build_images(engine, plans, progress)
    current = [image for image, is_in_use in survey_images(engine).items() if is_in_use]
    if not plans:
        # An Android image, for one, has only the parts that its recipes have asked for so far.
        for image in filter(is_named_by_us, current):
            if image.labels[ROOT_LABEL] in built:
                ensure_parts(engine, image.tag, usual_parts(engine.facts.arch), progress)
    return [image.tag for image in current]
