"""A `Tree` says exactly which TensorFlow sources a build compiles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from builder.toolchain.pins import runtime_version


@dataclass(frozen=True)
class Tree:
    """The default is the pinned tree, which the image holds."""

    version: str = field(default_factory=runtime_version)
    origin: str | None = None
    """This is a URL without its credentials, or a folder's name."""
    commit: str | None = None
    content: str | None = None
    """This is git's hash of all the files, after the patches."""
    bazel: str | None = None
    headers: tuple[str, ...] | None = None
    """A user's tree has its C API in these headers, which differ between releases."""
    write_archive: Callable[[Path], None] | None = field(default=None, compare=False, repr=False)
    """This writes a user's tree to a tar file, with its patches applied."""

    @property
    def release(self) -> str:
        """Return the version without its last part, such as 2.14."""
        return ".".join(self.version.split(".")[:2])
