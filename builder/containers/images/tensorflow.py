"""The TensorFlow image. A recipe with only .tflite models never needs it."""

from functools import cache

from builder.containers.engine.client import Engine
from builder.containers.images.debian import debian_digest, ensure_debian
from builder.containers.images.parts import ensure_parts, missing_parts
from builder.guest.messages import encode
from builder.support.digests import data_digest
from builder.support.progress import Progress
from builder.toolchain.parts.tensorflow import tensorflow_part


@cache
def tensorflow_digest() -> str:
    return data_digest([debian_digest(), encode(tensorflow_part())])[:16]


def tensorflow_tag(engine_arch: str) -> str:
    return f"tflite-builder:tensorflow-{tensorflow_digest()}-{engine_arch}"


def has_tensorflow(engine: Engine) -> bool:
    return not missing_parts(engine, tensorflow_tag(engine.facts.arch), [tensorflow_part()])


def ensure_tensorflow(engine: Engine, progress: Progress) -> str:
    tag = ensure_debian(engine, tensorflow_tag(engine.facts.arch), "TensorFlow", progress)
    return ensure_parts(engine, tag, [tensorflow_part()], progress)
