"""Uses a built C library in the toolchain image, as a program on a board would."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from builder.containers.engine.client import Engine
from builder.containers.engine.container import ContainerSpec
from builder.support.units import GIB
from builder.toolchain.emulation import Target
from builder.toolchain.linux_targets import linux_compiler, on_target
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import read_archive
from helpers import DATA, checks_of


def artifact_path(manifest, kind):
    (record,) = (each for each in manifest["artifacts"] if each["kind"] == kind)
    return Path(manifest["folder"], record["path"]).absolute()


def places_proved(manifest):
    """Name each language and processor whose outputs were compared, and found right."""
    not_passed = [check["name"] for check in checks_of(manifest) if check["status"] != "passed"]
    # A tag such as linux_armv6l promises nothing that could be checked.
    assert not_passed in ([], ["manylinux tag"])
    return {check["name"].partition(" (")[2][:-1] for check in checks_of(manifest, "outputs of")}


def run_script(engine, image, script, files, **spec):
    with engine.container(ContainerSpec(image, ["sh", "-c", script], GIB, **spec)) as container:
        container.send(files)
        return "\n".join(container.run())


@dataclass(frozen=True)
class BoardProgram:
    """This is tests/data/odd_address.c, linked with a build's only C library."""

    manifest: dict
    engine: Engine

    def output(self, model, offsets=(0,), processor=None):
        """Run it at each offset. Each run's output is followed by a line with its exit code."""
        (record,) = (each for each in self.manifest["artifacts"] if each["kind"] == "c_library")
        platform = PLATFORMS[record["archs"][0]]
        link = ["-Iinclude", "main.c", "-Llib", "-ltensorflowlite_c", "-o", "program"]
        start = on_target(Target(platform, self.engine.facts.arch, processor), ["lib"])
        lines = [shlex.join([*linux_compiler(platform), *link])]
        lines += [
            f"{shlex.join(start)} ./program model {each} 2>&1; echo exit $?" for each in offsets
        ]
        files = read_archive(artifact_path(self.manifest, "c_library"), "the library")
        files |= {"main.c": DATA / "odd_address.c", "model": Path(model)}
        return run_script(self.engine, self.manifest["image"], "\n".join(lines), files)

    def check_odd_addresses(self, model, processor):
        """At any address, a model must give the aligned one's answer or a clear error."""
        runs = self.output(model, (0, 1, 2, 4), processor).split("exit 0")
        aligned, *others = (run.strip().splitlines() for run in runs[:-1])
        assert len(others) == 3, runs
        assert aligned[-1].isdigit()
        for lines in others:
            is_clear_error = lines[-1] == "refused" and "aligned" in lines[0]
            assert is_clear_error or lines[-1] == aligned[-1], lines
