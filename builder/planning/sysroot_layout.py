"""Finds the C library, the C++ library and the Python in a root file system that the user brings.

Debian, Alpine, Yocto and Buildroot each keep them in places of their own.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.version import Version

from builder.support.errors import InputError
from builder.support.input_files import open_file
from builder.toolchain.pins import oldest_python
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.toolchain.sysroot import RootFolder, Sysroot, SysrootPython

_INSTALL_DEVELOPMENT_FILES = (
    "Use an SDK's sysroot, or install the development files in it: on Debian, libc6-dev and "
    "libstdc++-N-dev, and on Alpine, musl-dev and g++."
)
_ARMV7 = 10  # This is its Tag_CPU_arch, and later architectures have higher ones.
_GCC_START_FILE = "crtbeginS.o"
# Buildroot's sysroot is SDK/TRIPLE/sysroot. These patterns start at the SDK.
_BUILDROOT_GCC = ("lib/gcc/*/*", "opt/ext-toolchain/lib/gcc/*/*")
_BUILDROOT_CPP_HEADERS = ("*/include/c++/*", "opt/ext-toolchain/*/include/c++/*")
_ADDED = PurePosixPath("/usr/include/from-the-sdk")


def is_root_for(folder: Path, platform: Platform) -> bool:
    return _loader_for(RootFolder(folder), platform) is not None


def examine_sysroot(folder: Path, platform: Platform, *, with_python: bool) -> Sysroot:
    root = RootFolder(folder)
    loader = _loader_for(root, platform)
    if loader is None:
        raise _wrong_root(folder, platform)
    libraries = _library_folders(root, platform)
    if not root.glob("usr/include/stdio.h") or not root.glob(
        *(each / "crti.o" for each in libraries)
    ):
        raise _lacks(folder, "its C library's headers or start-up files")

    additions = []
    gcc = _newest(each.parent for each in root.glob(*_gcc_patterns()))
    if gcc is None:
        gcc = _ADDED / "gcc"
        additions.append((gcc, _beside(folder, _BUILDROOT_GCC, _GCC_START_FILE, "GCC's libgcc")))
    if cpp := _newest(each.parent for each in root.glob("usr/include/c++/*/vector")):
        patterns = (cpp / "*", f"usr/include/*/c++/{cpp.name}")
        settings = root.glob(*(f"{pattern}/bits/c++config.h" for pattern in patterns))
        cpp_folders = [cpp, *(each.parents[1] for each in settings[:1])]
    else:
        cpp, beside = (
            _ADDED / "c++",
            _beside(folder, _BUILDROOT_CPP_HEADERS, "vector", "C++ headers"),
        )
        additions.append((cpp, beside))
        cpp_folders = [
            cpp,
            *(cpp / each.parents[1].name for each in beside.glob("*/bits/c++config.h")),
        ]

    return Sysroot(
        root=root,
        loader=loader,
        library_folders=tuple(libraries),
        gcc_folder=gcc,
        cpp_header_folders=tuple(cpp_folders),
        python=_python_in(root) if with_python else None,
        additions=tuple(additions),
    )


def _loader_for(root: RootFolder, platform: Platform) -> PurePosixPath | None:
    """The loader's name tells a root's machine and its C library, but not ARMv6 from ARMv7."""
    name = platform.linux_machine.loader
    for loader in root.glob(*(folder / name for folder in _library_folders(root, platform))):
        is_too_new = platform.linux_machine.machine == "armv6l" and _needs_armv7(
            root.on_host(loader)
        )
        return None if is_too_new else loader
    return None


def _needs_armv7(library: Path) -> bool:
    # Quick commands import this module, and have no sysroot.
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    with suppress(ELFError), open_file(library, "Make the root readable.") as stream:
        elf: Any = ELFFile(stream)
        for section in elf.iter_sections("SHT_ARM_ATTRIBUTES"):
            for vendor in section.iter_subsections():
                for scope in vendor.iter_subsubsections():
                    if any(each.value >= _ARMV7 for each in scope.iter_attributes("TAG_CPU_ARCH")):
                        return True
    return False


def _wrong_root(folder: Path, platform: Platform) -> InputError:
    rows = (row for row in PLATFORMS.values() if not row.is_android)
    if fitting := [row.short_name for row in rows if is_root_for(folder, row)]:
        return InputError(
            f"sysroot: {folder} is a root for {fitting[0]}, not {platform.short_name}.",
            f"Write `archs: {fitting[0]}` under the artifact, or name another root.",
        )
    return InputError(
        f"sysroot: {folder} is no root for {platform.name}: "
        f"it has no lib/{platform.linux_machine.loader}.",
        "Name the folder that holds the target's lib and usr.",
    )


def _library_folders(root: RootFolder, platform: Platform) -> list[PurePosixPath]:
    multiarch = f"usr/lib/{platform.triple}"
    usual = (f"lib/{platform.triple}", multiarch, "lib64", "usr/lib64", "lib", "usr/lib")
    # If Debian's packages were only unpacked, no script has linked these into the usual folder.
    return root.glob(*usual, f"{multiarch}/blas", f"{multiarch}/lapack")


def _gcc_patterns() -> list[str]:
    """Debian and Alpine have the first, and Yocto the others."""
    return [f"{start}/*/*/{_GCC_START_FILE}" for start in ("usr/lib/gcc", "usr/lib", "usr/lib64")]


def _newest(folders: Iterable[PurePosixPath]) -> PurePosixPath | None:
    """Each folder is named for its release of GCC. libc++ calls its own v1."""
    releases = [each for each in folders if re.fullmatch(r"[0-9]+(\.[0-9]+)*", each.name)]
    return max(releases, key=lambda each: Version(each.name), default=None)


def _beside(folder: Path, patterns: Iterable[str], sign: str, what: str) -> Path:
    """Find the folder of a Buildroot SDK that has the file `sign`."""
    real = folder.resolve()
    if real.name == "sysroot":
        for pattern in patterns:
            if found := sorted(real.parent.parent.glob(f"{pattern}/{sign}")):
                return found[-1].parent
    raise _lacks(folder, what)


def _lacks(folder: Path, what: str) -> InputError:
    return InputError(f"sysroot: {folder} lacks {what}.", _INSTALL_DEVELOPMENT_FILES)


def _python_in(root: RootFolder) -> SysrootPython:
    def refuse(problem: str, remedy: str) -> InputError:
        return InputError(
            f"sysroot: {root.folder} {problem}, so no wheel can be proved in it.", remedy
        )

    programs = [root.real_path(each) for each in root.glob("usr/bin/python3", "usr/bin/python3.*")]
    program = next((each for each in programs if re.fullmatch(r"python3\.[0-9]+", each.name)), None)
    libraries = root.glob(f"usr/lib*/{program.name}/os.py*") if program else []
    if program is None or not libraries:
        raise refuse("has no Python 3", "Add Python and NumPy to it, or ask for a c_library.")
    series = program.name.removeprefix("python")
    if Version(series) < Version(oldest_python()):
        remedy = f"A wheel needs Python {oldest_python()} or later. A c_library needs none."
        raise refuse(f"has Python {series}", remedy)

    places = (f"usr/lib*/{program.name}", "usr/lib/python3", f"usr/local/lib/{program.name}")
    numpy = root.glob(*(f"{place}/*-packages/numpy/__init__.py*" for place in places))
    if not numpy:
        raise refuse("has no NumPy", "Add it to the root. On Debian and Yocto it is python3-numpy.")
    packages = numpy[0].parents[1]
    release = re.search(r"numpy-([0-9.]*[0-9])", " ".join(root.names_in(packages)))
    version = release[1] if release else "of the root"
    return SysrootPython(series, program, libraries[0].parent, packages, version)
