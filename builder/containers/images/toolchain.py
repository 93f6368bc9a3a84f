"""The toolchain image. Its name is a hash of its pins, and it gains parts as builds need them."""

from collections.abc import Sequence
from functools import cache

from builder.containers.engine.client import Engine
from builder.containers.images.debian import debian_digest, ensure_debian
from builder.containers.images.parts import ensure_parts, missing_parts
from builder.guest.messages import encode
from builder.guest.parts.messages import Part
from builder.support.digests import data_digest
from builder.support.errors import SetupError
from builder.support.progress import Progress
from builder.toolchain.parts.core import core_parts
from builder.toolchain.pins import pins
from builder.toolchain.platforms import engine_machines


@cache
def toolchain_tag(engine_arch: str) -> str:
    """The hash leaves out certificates, proxies and mirrors, which change nothing installed."""
    if engine_arch not in engine_machines():
        raise SetupError(
            f"The toolchain does not run on this engine, which is {engine_arch}.",
            f"Set DOCKER_HOST to an engine that is {' or '.join(engine_machines())}.",
        )
    inputs = [debian_digest(), pins().model_dump(), encode(core_parts(engine_arch))]
    return f"tflite-builder:{data_digest(inputs)[:16]}-{engine_arch}"


def existing_toolchain(engine: Engine) -> str | None:
    """Return the image's tag if the engine has its core."""
    tag = toolchain_tag(engine.facts.arch)
    return None if missing_parts(engine, tag, core_parts(engine.facts.arch)) else tag


def ensure_toolchain(engine: Engine, progress: Progress, parts: Sequence[Part] = ()) -> str:
    """Return the image's tag, once the engine has that image with its core and these parts."""
    arch = engine.facts.arch
    tag = ensure_debian(engine, toolchain_tag(arch), "toolchain", progress)
    return ensure_parts(engine, tag, [*core_parts(arch), *parts], progress)
