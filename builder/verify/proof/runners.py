"""Programs that run models inside the container, and how to start one on a Linux target."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.planning.apis import C_API, PYTHON_API, Api
from builder.toolchain import image_paths
from builder.toolchain.pins import pins
from builder.toolchain.platforms import Platform


@dataclass(frozen=True)
class Runner:
    """A program that speaks the protocol of guest/wire.py. It starts in the scratch volume."""

    title: str
    argv: Sequence[str]
    setup: Sequence[Sequence[str]] = ()  # These commands compile or install it first.
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    api: Api = C_API


def reference_runner() -> Runner:
    return Runner(
        title=f"ai-edge-litert {pins().pypi.reference['ai-edge-litert']}",
        argv=["python3", "-m", "guest.run_python", "ai_edge_litert"],
        environment={"PYTHONPATH": f"{WORK}:{image_paths.REFERENCE_RUNTIME}"},
        api=PYTHON_API,
    )


def sysroot(platform: Platform) -> str:
    return f"{image_paths.SYSROOTS}/{platform.linux_machine.conda_triple}/sysroot"


def gcc_folder(platform: Platform) -> str:
    triple = platform.linux_machine.conda_triple
    return f"{image_paths.SYSROOTS}/lib/gcc/{triple}/{pins().targets.gcc}"


def foreign_debian(platform: Platform) -> str:
    """The root of Debian's C library and JVM, for a platform that the engine must emulate."""
    return f"{image_paths.FOREIGN_DEBIAN}/{platform.linux_machine.debian_arch}"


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


def on_target(
    platform: Platform, engine_arch: str, libraries: Sequence[str], *, glibc: int
) -> list[str]:
    """The start of a command that runs a program which needs glibc 2.`glibc`.

    It gets the oldest glibc that we support, or Debian's if that would not do.
    """
    emulated = is_emulated(platform, engine_arch)
    if glibc <= Version(pins().targets.glibc).minor:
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


def describe_target(platform: Platform, engine_arch: str) -> str:
    return f"{platform.arch} under qemu" if is_emulated(platform, engine_arch) else platform.arch


def own_folder() -> str:
    """Name a new folder, because runners share a container and their files can share a name."""
    return f"runners/{uuid.uuid4().hex[:8]}"
