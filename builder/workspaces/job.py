"""What a workspace is asked for, and how it says what Bazel must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.engine.archives import Files
from builder.platforms import Platform


@dataclass(frozen=True)
class Binary:
    """A shared library: `python3.11` is that Python's extension."""

    platform: Platform
    interface: str

    @property
    def path(self) -> str:
        """Where the stripped library comes back. Its symbols are there too, with `.debug` added."""
        return f"{self.platform.name}/{self.interface}.so"


@dataclass(frozen=True)
class Invocation:
    title: str
    arguments: Sequence[str]  # for `bazel build`
    outputs: Mapping[str, str]  # where each file comes back, and where the workspace has it


@dataclass(frozen=True)
class BazelJob:
    files: Files  # the workspace
    invocations: Sequence[Invocation]
