"""What a workspace is asked for, and how it says what Bazel must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.engine.archives import Files
from builder.platforms import Platform

JNI_LIBRARY = "libtensorflowlite_jni.so"

# What comes back beside the binaries that need it.
CLASSES = "java/classes.jar"
HEADERS = "include"  # with a folder per system
PYTHON_MODULES = "python"


@dataclass(frozen=True)
class Binary:
    """A shared library, and the paths at which it comes back."""

    platform: Platform
    interface: str  # c, jni, or a Python such as python3.11
    min_sdk: int | None = None

    @property
    def path(self) -> str:
        return f"{self.platform.name}{self.min_sdk or ''}/{self.interface}.so"

    @property
    def symbols(self) -> str:
        return f"{self.path}.debug"

    @property
    def licences(self) -> str:
        """A folder with the licence of everything that is linked into it."""
        return f"{self.path}.licences"


@dataclass(frozen=True)
class Invocation:
    title: str
    arguments: Sequence[str]  # for `bazel build`
    outputs: Mapping[str, str]  # where each file comes back, and where the workspace has it


@dataclass(frozen=True)
class BazelJob:
    files: Files  # the workspace
    invocations: Sequence[Invocation]
