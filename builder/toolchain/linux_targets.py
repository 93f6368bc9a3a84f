"""How to compile for a Linux platform inside the image, and how to start a program of it."""

from collections.abc import Sequence

from builder.guest.parts.messages import Part
from builder.toolchain.emulation import Target, targets_to_prove
from builder.toolchain.parts.linux import emulator_parts
from builder.toolchain.platforms import Platform
from builder.toolchain.roots.conda import CondaRoot
from builder.toolchain.roots.debian import DebianRoot
from builder.toolchain.roots.own import OwnRoot
from builder.toolchain.roots.root import Root
from builder.toolchain.roots.zig import GlibcStubRoot, MuslRoot


def root_of(platform: Platform) -> Root:
    if platform.sysroot:
        return OwnRoot(platform)
    if platform.debian_root:
        return DebianRoot(platform)
    if platform.zig_root:
        return MuslRoot(platform) if platform.system == "musl" else GlibcStubRoot(platform)
    return CondaRoot(platform)


def linux_compiler(platform: Platform) -> list[str]:
    """The start of a command that compiles and links a C program against the platform's root."""
    flags = root_of(platform).flags()
    return ["clang", *flags.target, *platform.flags, "-fuse-ld=lld", *flags.link]


def linux_cpp_compiler(platform: Platform) -> list[str]:
    flags = root_of(platform).flags()
    return [*linux_compiler(platform), "--driver-mode=g++", *flags.cpp_compile, *flags.cpp_link]


def on_target(target: Target, libraries: Sequence[str] = (), *, glibc: int = 0) -> list[str]:
    """The start of a command that runs a program which needs glibc 2.`glibc`."""
    return root_of(target.platform).system(target, glibc).start(target, libraries)


def parts_to_run(target: Target, *, glibc: int = 0) -> list[Part]:
    """List what it takes to compile a program, and to start it with `on_target`."""
    root = root_of(target.platform)
    system = root.system(target, glibc)
    return [*root.parts(target.engine_arch), *system.parts, *emulator_parts(target)]


def parts_to_prove(platform: Platform, engine_arch: str) -> list[Part]:
    targets = targets_to_prove(platform, engine_arch)
    return [part for target in targets for part in parts_to_run(target)]


def python_parts(
    platform: Platform, engine_arch: str, series: str, *, glibc: int = 0
) -> list[Part]:
    """List all that it takes to start this Python, with each of its NumPys on each processor."""
    root = root_of(platform)
    parts: list[Part] = []
    for target in root.python_targets(engine_arch):
        for numpy in root.numpy_versions()[series]:
            parts += [*root.python(target, series, numpy, glibc).parts, *emulator_parts(target)]
    return list(dict.fromkeys(parts))
