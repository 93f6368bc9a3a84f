"""What a workspace is asked for, and how it says what Bazel must do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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
    interface: str  # This is c, cpp, jni, flex, gpu, STABLE_ABI or a `python_interface`.
    min_sdk: int | None = None
    is_static: bool = False  # A static library of the same code comes back too.

    @property
    def has_cpp_api(self) -> bool:
        return self.interface == "cpp"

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
        """One build can compile a platform both as the recipe has fitted it, and plain for AOT."""
        fitted = "-fitted" if self.platform.cpu or self.platform.sysroot else ""
        return f"{self.platform.name}{self.min_sdk or ''}{fitted}/{self.interface}.so"

    @property
    def symbols(self) -> str:
        return f"{self.path}.debug"

    @property
    def archive(self) -> str:
        return f"{self.path}.a"

    @property
    def archive_symbols(self) -> str:
        return f"{self.archive}.debug"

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
    archives: Files = field(default_factory=dict)  # These are unpacked beside the workspace.
