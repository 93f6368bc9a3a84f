"""Runs the worker on the toolchain image's Pythons: the reference's, and each target's."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from builder.artifacts.wheel.runners import wheel_runners
from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.support.units import GIB
from builder.verify.audit.archive import read_archive
from builder.verify.proof.runners import ProofSite, Runner, reference_runner
from conformance.running import OUR_MODULE, REFERENCE_MODULE, WORKER, WORKER_ENVIRONMENT

MEMORY = 2 * GIB


def run_in_image(engine, image, commands, files, destination, **spec):
    """Run the commands in turn, and copy what they leave in the folder `out` to `destination`."""
    script = " && ".join(["mkdir out", *map(shlex.join, commands)])
    with engine.container(ContainerSpec(image, ["sh", "-c", script], MEMORY, **spec)) as container:
        container.send(files)
        output = list(container.run())
        if code := container.wait().code:
            raise RuntimeError("\n".join([f"A container ended with exit code {code}:", *output]))
        container.fetch("out", destination)


@dataclass(frozen=True)
class ImagePython:
    """This is the Python that one of the proof's runners starts, with all that it installs."""

    engine: Engine
    image: str
    module: str
    runner: Runner
    variables: Sequence[str] = ()  # Each is NAME=VALUE, and applies to the worker alone.

    @property
    def command(self):
        argv = self.runner.argv
        return argv[: argv.index("-m")]

    def with_variables(self, *variables):
        return replace(self, variables=[*self.variables, *variables])

    def work(self, scratch, shares, *flags):
        """Answer each share of `scratch`/jobs in a file of the same name in `scratch`."""
        for_each_share = ["xargs", "--arg-file=shares", "--max-procs=0", "--replace={}"]
        work = [*self.command, WORKER.name, self.module, "jobs/{}", "out/{}", *flags]
        files = {f"jobs/{share}": scratch / "jobs" / share for share in shares}
        files |= {"shares": "\n".join(shares).encode(), WORKER.name: WORKER}
        run_in_image(
            self.engine,
            self.image,
            [*self.runner.setup, [*for_each_share, "env", *self.variables, *work]],
            {**self.runner.files, **files},
            scratch,
            environment={**self.runner.environment, **WORKER_ENVIRONMENT},
        )


def reference_python(engine, image):
    return ImagePython(engine, image, REFERENCE_MODULE, reference_runner())


def wheel_python(engine, image, wheel):
    """Install the wheel beside the newest NumPy. A foreign one runs under qemu."""
    runners = wheel_runners(wheel, read_archive(wheel, wheel.name), ProofSite(engine.facts.arch))
    on_the_newest_processor = [runner for runner in runners if "-cpu" not in runner.argv]
    return ImagePython(engine, image, OUR_MODULE, on_the_newest_processor[-1])
