"""Bazel 6 finds a Linux platform's toolchain by --cpu. Nothing is compiled."""

import io
from dataclasses import replace

from builder.compile.bazel_run import bazel_command, run_bazel
from builder.compile.job import Invocation
from builder.compile.workspaces.upstream import upstream_job
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command
from builder.containers.images.parts import ensure_parts
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.toolchain.own_rules import parts_for_own_rules
from helpers import write_recipe
from stages import binaries_of, prepared

BUDGET = Budget(shipped_profile("upstream"), 3 * GIB, jobs=1)


def test_a_linux_platform_gets_its_own_toolchain(project, engine, image):
    recipe = write_recipe(
        "source: {workspace: upstream, dependencies: pinned}",
        artifacts="c_library: {archs: aarch64}",
    )
    ready = prepared(recipe)
    job = upstream_job(ready, binaries_of(ready, "c_library"), project)
    build = bazel_command(job.bazel, BUDGET)
    list_actions = ["aquery" if word == "build" else word for word in build]
    # aquery takes one expression where `build` takes targets.
    (invocation,) = job.invocations
    flags = [word for word in invocation.arguments if not word.startswith("//")]
    query = "//tensorflow/lite/core/c:common"
    job = replace(job, invocations=[Invocation("", [*flags, query], {})])

    upstream, log = (
        ensure_parts(
            engine, image, parts_for_own_rules(engine.facts.arch, downloads=False), Progress()
        ),
        io.StringIO(),
    )
    with engine.temporary_volume() as cache:
        spec = ContainerSpec(upstream, guest_command("supervise"), BUDGET.limit, {cache: CACHE})
        with engine.container(spec) as container:
            evidence = run_bazel(container, job, list_actions, log, lambda *_: None)
    assert evidence.bazel_code == 0, log.getvalue()
    assert "--target=aarch64-conda-linux-gnu" in log.getvalue()
