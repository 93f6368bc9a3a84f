"""What a workspace is asked for, and how it says what Bazel must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.containers.engine.archives import Files
from builder.toolchain.platforms import Platform

# What comes back beside the binaries that need it.
HEADERS = "include"  # with a folder per system
PYTHON_MODULES = "python"


def classes_of(interface: str) -> str:
    return f"java/{interface}.jar"


@dataclass(frozen=True)
class Binary:
    """A shared library, and the paths at which it comes back."""

    platform: Platform
    interface: str  # c, jni, flex, gpu, or a Python such as python3.11
    min_sdk: int | None = None

    @property
    def python(self) -> str | None:
        return self.interface.removeprefix("python") if "python" in self.interface else None

    @property
    def has_classes(self) -> bool:
        return self.interface in ("jni", "flex", "gpu")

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
class Bazel:
    version: str
    program: Sequence[str]  # with its start-up options

    @classmethod
    def from_conda(cls, prefix: str, version: str) -> "Bazel":
        return cls(
            version,
            [
                f"{prefix}/bin/bazel-real",  # the `bazel` script splits arguments on spaces
                f"--output_user_root={prefix}/share/bazel",
                f"--server_javabase={prefix}/lib/jvm",
            ],
        )


@dataclass(frozen=True)
class BazelJob:
    files: Files  # the workspace
    invocations: Sequence[Invocation]
    bazel: Bazel
    prepare: Sequence[str] = ()  # a command to run in the workspace first
    network: bool = False
