"""The TensorFlow image. A recipe with only .tflite models never needs it."""

from functools import cache
from typing import TextIO

from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.pins import pins, tensorflow_pins


@cache
def tensorflow_tag() -> str:
    inputs = [tree_digest(_context()), pins().base.model_dump()]
    return f"tflite-builder:tensorflow-{data_digest(inputs)[:16]}"


def ensure_tensorflow(engine: Engine, progress: Progress) -> str:
    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        return ensure_base(engine, update, log), _context()

    return ensure_image(engine, tensorflow_tag(), "TensorFlow", prepare, progress)


def _context() -> Files:
    version = tensorflow_pins().version
    requirements = [
        # tensorflow-cpu leaves out the GPU code, but on Linux it exists only for x86_64.
        f'tensorflow-cpu=={version}; platform_machine == "x86_64"',
        f'tensorflow=={version}; platform_machine != "x86_64"',
        *(f"{name}=={pin}" for name, pin in tensorflow_pins().pypi.items()),
    ]
    return {
        **files_under(DOCKERFILES / "tensorflow"),
        "configure_apt.sh": DOCKERFILES / "toolchain/configure_apt.sh",
        "requirements.txt": "\n".join(requirements).encode(),
    }
