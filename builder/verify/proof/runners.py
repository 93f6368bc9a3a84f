"""Programs that run models inside the container, and how to start one on a Linux target."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.toolchain import image_paths
from builder.toolchain.pins import pins
from builder.toolchain.platforms import Platform

_LOADERS = {"aarch64": "ld-linux-aarch64.so.1", "x86_64": "ld-linux-x86-64.so.2"}


@dataclass(frozen=True)
class Runner:
    """A program that speaks the protocol of guest/wire.py. It starts in the scratch volume."""

    title: str
    argv: Sequence[str]
    setup: Sequence[Sequence[str]] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Files = field(default_factory=dict)


def reference_runner() -> Runner:
    return Runner(
        title=f"ai-edge-litert {pins().pypi.reference['ai-edge-litert']}",
        argv=["python3", "-m", "guest.run_python", "ai_edge_litert"],
        environment={"PYTHONPATH": f"{WORK}:{image_paths.REFERENCE_RUNTIME}"},
    )


def sysroot(platform: Platform) -> str:
    return f"{image_paths.SYSROOTS}/{platform.arch}-conda-linux-gnu/sysroot"


def gcc_folder(platform: Platform) -> str:
    return f"{image_paths.SYSROOTS}/lib/gcc/{platform.arch}-conda-linux-gnu/{pins().targets.gcc}"


def linux_compiler(platform: Platform) -> list[str]:
    """The start of a command that compiles and links a program for the oldest glibc we support."""
    gcc = gcc_folder(platform)
    return [
        *("clang", f"--target={platform.arch}-conda-linux-gnu", f"--sysroot={sysroot(platform)}"),
        *("-fuse-ld=lld", f"-B{gcc}", f"-L{gcc}", "-static-libgcc"),
    ]


def on_target(
    platform: Platform, engine_arch: str, libraries: Sequence[str], *, glibc: int
) -> list[str]:
    """The start of a command that runs a program which needs glibc 2.`glibc`.

    It gets the oldest glibc that we support, or Debian's if that would not do.
    """
    native = platform.arch == engine_arch
    system = [f"{sysroot(platform)}/lib64", gcc_folder(platform)]
    if glibc > int(pins().targets.glibc.partition(".")[2]):
        system = [
            f"{'' if native else image_paths.FOREIGN_DEBIAN}/usr/lib/{platform.arch}-linux-gnu"
        ]
    emulator = [] if native else [f"qemu-{platform.arch}"]
    loader = f"{system[0]}/{_LOADERS[platform.arch]}"
    return [*emulator, loader, "--library-path", ":".join([*system, *libraries])]


def describe_target(platform: Platform, engine_arch: str) -> str:
    return platform.arch if platform.arch == engine_arch else f"{platform.arch} under qemu"


def own_folder() -> str:
    """Runners share a container, and two artifacts can have the same file name."""
    return f"runners/{uuid.uuid4().hex[:8]}"
