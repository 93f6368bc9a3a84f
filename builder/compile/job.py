"""What a workspace is asked for, and how it says what Bazel must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from builder.containers.engine.archives import Files
from builder.toolchain.pins import numpy_versions
from builder.toolchain.platforms import Platform

# These folders come back beside the binaries that need them.
HEADERS = "include"  # It has a folder for each system.
PYTHON_MODULES = "python"


STABLE_ABI = "python"  # This is the interface of the extension module that serves every Python.

_JAVA_INTERFACES = ("jni", "flex", "gpu")


def python_interface(version: str) -> str:
    """TensorFlow's own rules compile an extension module for one Python, such as 3.11."""
    return f"python{version}"


def classes_of(interface: str) -> str:
    """The path at which the Java classes of an interface come back."""
    return f"java/{interface}.jar"


@dataclass(frozen=True)
class Binary:
    """A shared library, and the paths at which it comes back."""

    platform: Platform
    interface: str  # This is c, jni, flex, gpu, STABLE_ABI, or what `python_interface` returns.
    min_sdk: int | None = None

    @property
    def is_extension(self) -> bool:
        return self.interface.startswith(STABLE_ABI)

    @property
    def python(self) -> str | None:
        """The version of Python that loads this library, if it is an extension for only one."""
        versions = {python_interface(version): version for version in numpy_versions()}
        return versions.get(self.interface)

    @property
    def has_classes(self) -> bool:
        return self.interface in _JAVA_INTERFACES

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
    """One run of `bazel build`."""

    title: str
    arguments: Sequence[str]
    outputs: Mapping[str, str]  # It maps the path at which a file comes back to the container's.


@dataclass(frozen=True)
class Bazel:
    version: str
    program: Sequence[str]  # This includes its start-up options.

    @classmethod
    def from_conda(cls, prefix: str, version: str) -> "Bazel":
        return cls(
            version,
            [
                f"{prefix}/bin/bazel-real",  # The `bazel` script splits arguments on spaces.
                f"--output_user_root={prefix}/share/bazel",
                f"--server_javabase={prefix}/lib/jvm",
            ],
        )


@dataclass(frozen=True)
class BazelJob:
    """A workspace's files, and the runs of Bazel that one container makes in it."""

    files: Files
    invocations: Sequence[Invocation]
    bazel: Bazel
    prepare: Sequence[str] = ()  # This command runs in the workspace before Bazel does.
    network: bool = False
