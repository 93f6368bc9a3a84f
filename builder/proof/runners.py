"""Programs that run models inside the container, and how to start one on a Linux target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from builder.engine.archives import Files
from builder.engine.container import WORK
from builder.pins import pins
from builder.platforms import Platform

SYSROOTS = "/opt/targets/sysroots"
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
        title=f"ai-edge-litert {pins()['pypi']['reference']['ai-edge-litert']}",
        argv=["python3", "-m", "guest.run_python", "ai_edge_litert"],
        environment={"PYTHONPATH": f"{WORK}:/opt/pypi/reference"},
    )


def on_target(platform: Platform, engine_arch: str, libraries: Sequence[str] = ()) -> list[str]:
    """The start of a command that runs a program on the oldest glibc that we support."""
    triple = f"{platform.arch}-conda-linux-gnu"
    glibc = f"{SYSROOTS}/{triple}/sysroot/lib64"
    gcc = f"{SYSROOTS}/lib/gcc/{triple}/{pins()['targets']['gcc']}"
    emulator = [] if platform.arch == engine_arch else [f"qemu-{platform.arch}"]
    search_path = ":".join([glibc, gcc, *libraries])
    return [*emulator, f"{glibc}/{_LOADERS[platform.arch]}", "--library-path", search_path]


def describe_target(platform: Platform, engine_arch: str) -> str:
    return platform.arch if platform.arch == engine_arch else f"{platform.arch} under qemu"
