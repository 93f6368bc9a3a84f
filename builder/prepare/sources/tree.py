"""A TensorFlow tree, once it is known exactly which one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from builder.toolchain.pins import runtime_version


@dataclass(frozen=True)
class Tree:
    """The default is the pinned tree, which the image holds."""

    version: str = field(default_factory=runtime_version)
    origin: str | None = None  # a URL without its credentials, or a folder's name
    commit: str | None = None
    content: str | None = None  # git's hash of all its files, after the patches
    bazel: str | None = None
    headers: tuple[str, ...] | None = None  # of the C API, where they are not the pinned tree's
    write_archive: Callable[[Path], None] | None = field(default=None, compare=False, repr=False)

    @property
    def release(self) -> str:
        return ".".join(self.version.split(".")[:2])
