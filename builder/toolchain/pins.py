"""The versions and digests in configs/toolchain/*.yaml, as typed values.

The files themselves say what each entry is for.
"""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict

from builder.support.folders import TOOLCHAIN_CONFIG

Versions = dict[str, str]
"""The version of each package, by its name."""


class Pin(BaseModel):
    # Most commands read only some of the files, so each validator is built when first used.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class BaseImage(Pin):
    image: str
    suite: str
    packages: list[str]


class DebianVersions(Pin):
    llvm: str
    qemu: str


class BazelPin(Pin):
    published_before: str
    packages: list[str]

    @property
    def version(self) -> str:
        """The release of Bazel itself, which is the first of the packages."""
        return self.packages[0].removeprefix("bazel=")


class PythonPin(Pin):
    version: str
    numpy: list[str]  # Wheels are proved with each of these. The oldest comes first.


class Targets(Pin):
    published_before: str
    glibc: str
    gcc: str
    pythons: dict[str, PythonPin]


class PypiPackages(Pin):
    headers: Versions
    reference: Versions


class StockSizes(Pin):
    wheel: int
    packed_c_library: int


class Licence(Pin):
    id: str
    file: str


class SourcePackage(Pin):
    version: str
    file: str
    sha256: str
    strip: int = 1
    keep: tuple[str, ...] = ()
    licence: Licence | None = None


class Sources(Pin):
    snapshot: str
    packages: dict[str, SourcePackage]


class ToolchainPins(Pin):
    base: BaseImage
    debian: DebianVersions
    foreign_libraries: Versions
    foreign_jvm: Versions
    conda_solver: str
    bazel: BazelPin
    targets: Targets
    pypi: PypiPackages
    stock_sizes: dict[str, StockSizes]
    sources: Sources


class DebianRelease(Pin):
    glibc: str
    gcc: str
    python: str
    numpy: str
    to_compile: Versions
    for_python: Versions


class ZigPin(Pin):
    version: str
    glibc: str


class MuslPython(Pin):
    series: str
    numpy: str
    source: SourcePackage
    to_compile: Versions


class RootPins(Pin):
    debian: dict[str, DebianRelease]
    zig: ZigPin
    musl: SourcePackage
    musl_python: MuslPython
    make: str


class NdkDownload(Pin):
    url: str
    sha1: str


class AndroidPins(Pin):
    licence: str
    api_levels: tuple[int, int]  # These are the oldest and the newest.
    slim_ndk: str
    ndks: dict[str, NdkDownload]
    api_versions: dict[str, str]


class ReleaseTools(Pin):
    ndk: str
    flags: tuple[str, ...] = ()


class PinnedDependencies(Pin):
    release: str
    tree_bazel: str
    bazel: BazelPin


class UpstreamPins(Pin):
    bazel_url: str
    releases: dict[str, ReleaseTools]
    pinned: PinnedDependencies


class TensorFlowPins(Pin):
    version: str
    pypi: Versions


class MemoryPeaks(Pin):
    """The most memory that each part of a build takes, in MiB."""

    heap: int
    server_overhead: int
    compile: int
    link: int
    estimate: bool = False


@cache
def pins() -> ToolchainPins:
    return ToolchainPins.model_validate(read_config("pins.yaml"))


@cache
def root_pins() -> RootPins:
    return RootPins.model_validate(read_config("roots.yaml"))


@cache
def android_pins() -> AndroidPins:
    return AndroidPins.model_validate(read_config("android.yaml"))


@cache
def upstream_pins() -> UpstreamPins:
    return UpstreamPins.model_validate(read_config("upstream.yaml"))


@cache
def tensorflow_pins() -> TensorFlowPins:
    return TensorFlowPins.model_validate(read_config("tensorflow.yaml"))


@cache
def memory_peaks(build_type: str) -> MemoryPeaks:
    """The figures for a `slim`, `upstream` or `flex` build."""
    return MemoryPeaks.model_validate(read_config("memory.yaml")[build_type])


def runtime_version() -> str:
    return pins().sources.packages["tensorflow"].version


def numpy_versions() -> dict[str, list[str]]:
    """For each supported Python, the NumPy releases that wheels are proved with, oldest first."""
    return {series: python.numpy for series, python in pins().targets.pythons.items()}


def oldest_python() -> str:
    """The extension keeps to the stable ABI as this Python has it, so later ones load it too."""
    return next(iter(pins().targets.pythons))


def read_config(name: str | Path) -> Any:
    """Read a YAML file of ours. A relative name is in the toolchain's folder of configs."""
    # The loader in C is ten times faster, but PyYAML can be installed without it.
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((TOOLCHAIN_CONFIG / name).read_bytes(), loader)
