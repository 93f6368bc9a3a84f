"""Gives each project that an artifact can hold its version, licence and package URL."""

import re
from pathlib import PurePosixPath

from packageurl import PackageURL

from builder import __version__
from builder.artifacts.components.evidence import CUSTOM_OPS, OUR_CODE
from builder.formats.manifest import ComponentRecord
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.linux_targets import root_of
from builder.toolchain.parts.python import HEADERS_PLATFORM
from builder.toolchain.pins import SourcePackage, pins, root_pins, tensorflow_pins
from builder.toolchain.platforms import Platform
from builder.toolchain.roots.debian import DebianRoot
from builder.toolchain.roots.own import OwnRoot
from builder.toolchain.roots.zig import ZigRoot

GCC_LICENCE = "GPL-3.0-or-later WITH GCC-exception-3.1"
LLVM_LICENCE = "Apache-2.0 WITH LLVM-exception"
_HEADERS_ONLY = "Only code from its headers is included."

_START_UP_ONLY = "Only its start-up code and small functions are included. The system has the rest."
_LICENCES = {
    **dict.fromkeys(("libstdc++", "libgcc"), GCC_LICENCE),
    **dict.fromkeys(("libc++", "libunwind"), LLVM_LICENCE),
    **dict.fromkeys(("musl", "compiler-rt"), "MIT"),  # Zig has a compiler-rt of its own.
    "glibc": "LGPL-2.1-or-later",
}
_NDK_LICENCES = {
    **dict.fromkeys(("libc++", "libunwind", "compiler-rt", "clang"), LLVM_LICENCE),
    "bionic": "Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause",
}


def known_components(
    build: PreparedBuild, platform: Platform, python: str | None = None, *, pinned: bool
) -> dict[str, ComponentRecord]:
    """Describe by name all that could be linked for this platform, and for this Python if any.

    A tree that downloads its own dependencies does not use the `pinned` ones.
    """
    components = [
        our_code(),
        tensorflow(build),
        ComponentRecord(name=CUSTOM_OPS, note="These are the sources in runtime.custom_ops."),
        *(_ndk_parts(build) if platform.is_android else _linux_toolchain_parts(platform)),
        *(
            _python_headers(
                python, platform if build.runtime.workspace.is_upstream else HEADERS_PLATFORM
            )
            if python
            else []
        ),
        *(_pinned_dependencies(platform) if pinned else []),
    ]
    return {component.name: component for component in components}


def our_code() -> ComponentRecord:
    return _component("generic", OUR_CODE, __version__, "Apache-2.0")


def tensorflow(build: PreparedBuild) -> ComponentRecord:
    tree = build.tree
    if tree.origin is None:
        return _debian_package("tensorflow", pins().sources.packages["tensorflow"])
    # A folder on the user's machine has no address that means anything elsewhere.
    address = {"vcs_url": f"git+{tree.origin}@{tree.commit}"} if build.source.git else {}
    return _component("generic", "tensorflow", tree.version, "Apache-2.0", qualifiers=address)


def xla() -> ComponentRecord:
    note = "TensorFlow's compiler wrote the kernels and the schedule of each model."
    version = tensorflow_pins().version
    return _component("pypi", "xla", version, "Apache-2.0", package="tensorflow", note=note)


def _pinned_dependencies(platform: Platform) -> list[ComponentRecord]:
    packages = pins().sources.packages
    sources = [
        _debian_package(name, package)
        for name, package in packages.items()
        if name != "tensorflow" and not name.startswith("ruy-")
    ]
    # Only the upstream workspace links ruy, and only on the machines that have a build of it.
    ruy = packages.get(f"ruy-{platform.linux.machine}") if platform.linux else None
    return [*sources, _debian_package("ruy", ruy)] if ruy else sources


def _debian_package(name: str, package: SourcePackage) -> ComponentRecord:
    """A file in Debian's pool is NAME_VERSION_ARCH.deb, or NAME_VERSION.orig.tar.* for a source."""
    stem = re.sub(r"\.orig\.tar\.\w+$", "_source", PurePosixPath(package.file).name)
    debian_name, debian_version, arch = stem.removesuffix(".deb").split("_")
    return ComponentRecord(
        name=name,
        version=package.version,
        licence=package.licence.id if package.licence else None,
        purl=str(PackageURL("deb", "debian", debian_name, debian_version, {"arch": arch})),
        sha256=package.sha256,
    )


def musl_math() -> ComponentRecord:
    note = "Only its mathematical functions are included."
    return _debian_package("musl", root_pins().musl).model_copy(
        update={"licence": "MIT", "note": note}
    )


def _linux_toolchain_parts(platform: Platform) -> list[ComponentRecord]:
    clang_version = pins().debian.llvm.partition(":")[2].removesuffix("-*")
    clang = _component("generic", "clang", clang_version, LLVM_LICENCE, note=_HEADERS_ONLY)
    return [*_root_parts(platform), clang, _jni_headers()]


def _root_parts(platform: Platform) -> list[ComponentRecord]:
    root = root_of(platform)
    libc = "musl" if platform.system == "musl" else "glibc"
    if isinstance(root, OwnRoot):
        note = "Only start-up code and small functions are included, from the recipe's sysroot."
        names = ("libstdc++", "libgcc", libc)
        return [ComponentRecord(name=name, licence=_LICENCES[name], note=note) for name in names]
    if isinstance(root, ZigRoot):
        note, version = "The version is that of Zig, which has its source.", root_pins().zig.version
        return [
            _component("pypi", name, version, _LICENCES[name], package="ziglang", note=note)
            for name in ("libc++", "libunwind", "compiler-rt", libc)
        ]
    if isinstance(root, DebianRoot):
        gcc, major = root.release.gcc, root.release.gcc.partition(".")[0]
        return [
            _from_debian("libstdc++", gcc, f"libstdc++-{major}-dev", platform),
            _from_debian("libgcc", gcc, f"libgcc-{major}-dev", platform),
            _from_debian("glibc", root.glibc, "libc6-dev", platform, _START_UP_ONLY),
        ]
    targets, subdir = pins().targets, platform.linux_machine.conda_subdir
    return [
        _from_conda("libstdc++", targets.gcc, GCC_LICENCE, f"libstdcxx-devel_{subdir}"),
        _from_conda("libgcc", targets.gcc, GCC_LICENCE, f"libgcc-devel_{subdir}"),
        _from_conda(
            "glibc", targets.glibc, _LICENCES["glibc"], f"sysroot_{subdir}", _START_UP_ONLY
        ),
    ]


def _from_debian(
    name: str, version: str, package: str, platform: Platform, note: str | None = None
) -> ComponentRecord:
    qualifiers = {"arch": platform.linux_machine.debian_arch, "distro": str(platform.debian_root)}
    purl = str(PackageURL("deb", "debian", package, version, qualifiers))
    return ComponentRecord(
        name=name, version=version, licence=_LICENCES[name], purl=purl, note=note
    )


def _jni_headers() -> ComponentRecord:
    versions = dict(package.split("=") for package in pins().bazel.packages)
    licence = "GPL-2.0-only WITH Classpath-exception-2.0"
    return _from_conda("openjdk", versions["openjdk"], licence, "openjdk", _HEADERS_ONLY)


def _ndk_parts(build: PreparedBuild) -> list[ComponentRecord]:
    version = build.ndk.version if build.ndk else None
    return [
        ComponentRecord(
            name=name,
            version=version,
            licence=licence,
            purl=str(PackageURL("generic", None, "android-ndk", version, subpath=name)),
            note="The version is that of the Android NDK.",
        )
        for name, licence in _NDK_LICENCES.items()
    ]


def _python_headers(series: str, platform: Platform) -> list[ComponentRecord]:
    python = pins().targets.pythons[series]
    conda = {"channel": "conda-forge", "subdir": platform.linux_machine.conda_subdir}
    return [
        _component("pypi", "pybind11", pins().pypi.headers["pybind11"], "BSD-3-Clause"),
        _component("pypi", "numpy", python.numpy[-1], "BSD-3-Clause", note=_HEADERS_ONLY),
        _component(
            "conda", "python", python.version, "Python-2.0", qualifiers=conda, note=_HEADERS_ONLY
        ),
    ]


def _from_conda(
    name: str, version: str, licence: str, package: str, note: str | None = None
) -> ComponentRecord:
    channel = {"channel": "conda-forge"}
    return _component(
        "conda", name, version, licence, package=package, qualifiers=channel, note=note
    )


def _component(
    purl_type: str,
    name: str,
    version: str,
    licence: str,
    *,
    package: str | None = None,
    qualifiers: dict[str, str] | None = None,
    note: str | None = None,
) -> ComponentRecord:
    """`package` is what the project is published as, if that is not its name."""
    purl = PackageURL(purl_type, None, package or name, version, qualifiers)
    return ComponentRecord(name=name, version=version, licence=licence, purl=str(purl), note=note)
