"""The start of the toolchain and TensorFlow images: Debian, with what installs their parts."""

from functools import cache
from typing import TextIO

from builder.containers import network
from builder.containers.engine.archives import Files
from builder.containers.engine.client import Engine
from builder.containers.engine.ownership import OURS
from builder.containers.images.base import ensure_base
from builder.containers.images.building import ensure_image
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import DOCKERFILES, PACKAGE, files_under
from builder.support.progress import Progress, Update
from builder.toolchain.pins import pins

ROOT_LABEL = OURS
"""This holds the tag of such an image. Any image that is built on it inherits the label."""


@cache
def debian_digest() -> str:
    """This covers the installer too, since it decides which files a part leaves."""
    installer = files_under(PACKAGE / "guest/parts")
    return data_digest([tree_digest(_context()), tree_digest(installer), pins().base.model_dump()])


def ensure_debian(engine: Engine, tag: str, name: str, progress: Progress) -> str:
    def prepare(update: Update, log: TextIO) -> tuple[str, Files]:
        settings = network.as_seen_from_containers(network.download_settings(), engine.facts)
        mirror = settings.get("DEBIAN_MIRROR", "").encode()
        return ensure_base(engine, update, log), {**_context(), "debian-mirror.txt": mirror}

    return ensure_image(engine, tag, name, prepare, progress, labels={ROOT_LABEL: tag})


def _context() -> Files:
    packages = "".join(f"{name}\n" for name in pins().base.packages)
    return {**files_under(DOCKERFILES / "toolchain"), "packages.txt": packages.encode()}
