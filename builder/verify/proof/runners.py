"""Programs that run models inside the container, and how to start one on a Linux target."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.guest.parts.messages import Part
from builder.planning.apis import C_API, PYTHON_API, Api
from builder.toolchain import image_paths
from builder.toolchain.linux_targets import is_emulated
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
    parts: Sequence[Part] = ()  # The image needs these beside its core.


def reference_runner() -> Runner:
    return Runner(
        title=f"ai-edge-litert {pins().pypi.reference['ai-edge-litert']}",
        argv=["python3", "-m", "guest.run_python", "ai_edge_litert"],
        environment={"PYTHONPATH": f"{WORK}:{image_paths.REFERENCE_RUNTIME}"},
        api=PYTHON_API,
    )


def describe_target(platform: Platform, engine_arch: str) -> str:
    return f"{platform.arch} under qemu" if is_emulated(platform, engine_arch) else platform.arch


def own_folder() -> str:
    """Name a new folder, because runners share a container and their files can share a name."""
    return f"runners/{uuid.uuid4().hex[:8]}"
