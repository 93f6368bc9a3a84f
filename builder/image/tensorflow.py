"""The TensorFlow image. A recipe with only .tflite models never needs it."""

from functools import cache
from typing import TextIO

from builder.digests import data_digest, tree_digest
from builder.engine.archives import Files
from builder.engine.client import Engine
from builder.image.base import ensure_base
from builder.image.building import ensure_image
from builder.locations import DOCKERFILES, files_under
from builder.pins import pins, tensorflow_pins
from builder.progress import Progress, Update


@cache
def tensorflow_tag() -> str:
    return (
        f"tflite-builder:tensorflow-{data_digest([tree_digest(_context()), pins()['base']])[:16]}"
    )


def ensure_tensorflow(engine: Engine, progress: Progress) -> str:
    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        return ensure_base(engine, update, log), _context()

    return ensure_image(engine, tensorflow_tag(), "TensorFlow", prepare, progress)


def _context() -> Files:
    version = tensorflow_pins()["version"]
    requirements = [
        f'tensorflow-cpu=={version}; platform_machine == "x86_64"',
        f'tensorflow=={version}; platform_machine != "x86_64"',
        *(f"{name}=={pin}" for name, pin in tensorflow_pins()["pypi"].items()),
    ]
    return {
        **files_under(DOCKERFILES / "tensorflow"),
        "configure_apt.sh": DOCKERFILES / "toolchain/configure_apt.sh",
        "requirements.txt": "\n".join(requirements).encode(),
    }
