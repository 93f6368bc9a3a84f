"""How to compile for a Linux platform inside the image, and how to start a program of it."""

from collections.abc import Sequence

from packaging.version import Version

from builder.toolchain import image_paths
from builder.toolchain.pins import pins
from builder.toolchain.platforms import Platform


def sysroot(platform: Platform) -> str:
    return f"{image_paths.SYSROOTS}/{platform.linux_machine.conda_triple}/sysroot"


def gcc_folder(platform: Platform) -> str:
    triple = platform.linux_machine.conda_triple
    return f"{image_paths.SYSROOTS}/lib/gcc/{triple}/{pins().targets.gcc}"


def foreign_debian(platform: Platform) -> str:
    """The root of Debian's C library and JVM, for a platform that the engine must emulate."""
    return f"{image_paths.FOREIGN_DEBIAN}/{platform.linux_machine.debian_arch}"


def python_prefix(platform: Platform, series: str) -> str:
    return f"{image_paths.TARGETS}/{platform.linux_machine.machine}/python{series}"


def numpy_folder(platform: Platform, series: str, numpy: str) -> str:
    return f"{python_prefix(platform, series)}/numpy-{numpy}"


def linux_compiler(platform: Platform) -> list[str]:
    """The start of a command that compiles and links a program for the oldest glibc we support."""
    gcc = gcc_folder(platform)
    return [
        "clang",
        f"--target={platform.linux_machine.conda_triple}",
        f"--sysroot={sysroot(platform)}",
        *("-fuse-ld=lld", f"-B{gcc}", f"-L{gcc}", "-static-libgcc"),
    ]


def is_emulated(platform: Platform, engine_arch: str) -> bool:
    return platform.linux_machine.machine != engine_arch


def runs_on_the_sysroot(glibc: int) -> bool:
    """Say whether the oldest glibc that we support will do for code that needs 2.`glibc`."""
    return glibc <= Version(pins().targets.glibc).minor


def on_target(
    platform: Platform, engine_arch: str, libraries: Sequence[str], *, glibc: int
) -> list[str]:
    """The start of a command that runs a program which needs glibc 2.`glibc`.

    It gets the oldest glibc that we support, or Debian's if that would not do.
    """
    emulated = is_emulated(platform, engine_arch)
    if runs_on_the_sysroot(glibc):
        glibc_folder = f"{sysroot(platform)}/lib64"
        search_path = [glibc_folder, gcc_folder(platform), *libraries]
    else:
        debian_root = foreign_debian(platform) if emulated else ""
        glibc_folder = f"{debian_root}/usr/lib/{platform.triple}"
        search_path = [glibc_folder, *libraries]
    machine = platform.linux_machine
    emulator = [machine.emulator, *machine.emulator_options] if emulated else []
    loader = f"{glibc_folder}/{machine.loader}"
    return [*emulator, loader, "--library-path", ":".join(search_path)]


def python_on_target(platform: Platform, engine_arch: str, series: str, *, glibc: int) -> list[str]:
    prefix = python_prefix(platform, series)
    start = on_target(platform, engine_arch, [f"{prefix}/lib"], glibc=glibc)
    return [*start, f"{prefix}/bin/python{series}"]
