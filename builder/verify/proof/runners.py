"""Programs that run models inside the container, and how to start one on a Linux target."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from builder.containers.engine.archives import Files
from builder.containers.engine.container import WORK
from builder.formats.op_list import find_op_list
from builder.guest.parts.messages import Part
from builder.planning.apis import C_API, PYTHON_API, Api
from builder.prepare.sysroot_files import sysroot_archives, unpacking_command
from builder.toolchain import image_paths
from builder.toolchain.cpus import cpus_of
from builder.toolchain.pins import pins
from builder.toolchain.platforms import Platform
from builder.toolchain.sysroot import Sysroot
from builder.verify.audit.archive import Members

RUNNERS_FOLDER = "runners"


@dataclass(frozen=True)
class ProofSite:
    """Holds what a proof must know beside the artifact itself."""

    engine_arch: str
    sysroots: Mapping[str, Sysroot] = field(default_factory=dict)  # The keys name platforms.

    def fit(self, platform: Platform, members: Members) -> Platform:
        """Give the platform the processor that the artifact is tuned for, and the build's root."""
        op_list = find_op_list(members)
        tuned_for = (op_list.cpus or {}).get(platform.name, "") if op_list else ""
        cpu = cpus_of(platform.linux_machine.machine).get(tuned_for)
        return platform.model_copy(update={"cpu": cpu, "sysroot": self.sysroots.get(platform.name)})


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


def with_sysroot(runners: Sequence[Runner], platform: Platform) -> list[Runner]:
    """If the platform has a root of the user's, have it sent and unpacked before all else."""
    archives = sysroot_archives([platform])
    unpacking = [unpacking_command(name) for name in archives]
    return [
        replace(runner, files={**runner.files, **archives}, setup=[*unpacking, *runner.setup])
        for runner in runners
    ]


def own_folder() -> str:
    """Name a new folder, because runners share a container and their files can share a name."""
    return f"{RUNNERS_FOLDER}/{uuid.uuid4().hex[:8]}"
