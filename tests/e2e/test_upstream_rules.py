"""What the upstream workspace generates, put before real Bazel and the tree's real macros.

Nothing is compiled: tests/upstream does that. With no network, the pinned dependencies and
data/stand_ins/downloads.bzl stand in for the tree's downloads.
"""

import io
from dataclasses import replace

import pytest

from builder.compile.bazel_run import bazel_command, run_bazel
from builder.compile.job import Bazel, Invocation
from builder.compile.workspaces.upstream import OURS, upstream_job
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command
from builder.containers.images.parts import ensure_parts
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.prepare.sources.tree import Tree
from builder.support.progress import Progress
from builder.support.units import GIB
from builder.toolchain.own_rules import parts_for_own_rules
from builder.toolchain.pins import upstream_pins
from helpers import DATA, build, one_op_model, run, write_recipe
from stages import binaries_of, prepared

BAZEL_6 = Bazel.from_conda("/opt/pinned-bazel", "6.6.0")
BAZEL_7 = Bazel.from_conda("/opt/bazel", "7.7.1")
BUDGET = Budget(shipped_profile("upstream"), 3 * GIB, jobs=1)
STAND_INS = f"""
load("//{OURS}:downloads.bzl", "stand_ins_for_downloads")
stand_ins_for_downloads()
"""


@pytest.fixture
def job(project):
    one_op_model("bert.tflite", "FlexErf")
    recipe = write_recipe(
        "runtime: {flex: true, gpu: true}",
        models="[bert.tflite, chime.tflite]",
        artifacts="aar: {archs: arm64-v8a}",
    )
    ready = replace(prepared(recipe), tree=Tree(bazel="6.1.0"))
    job = upstream_job(ready, binaries_of(ready, "aar"), project)
    # Of two repositories with one name, Bazel takes the one that is declared first.
    workspace = f"{OURS}/pinned.WORKSPACE"
    text = job.files[workspace].read_text().replace("\nload(", f"\n{STAND_INS}\nload(", 1)
    files = {workspace: text.encode(), f"{OURS}/downloads.bzl": DATA / "stand_ins/downloads.bzl"}
    prepare = [word.replace("download", "pinned") for word in job.prepare]
    return replace(job, files={**job.files, **files}, prepare=prepare)


@pytest.fixture
def output_of(engine, image):
    def bazel(job, *commands):
        job = replace(job, invocations=[Invocation("", command, {}) for command in commands])
        upstream, log = (
            ensure_parts(
                engine, image, parts_for_own_rules(engine.facts.arch, downloads=False), Progress()
            ),
            io.StringIO(),
        )
        with engine.temporary_volume() as cache:
            spec = ContainerSpec(upstream, guest_command("supervise"), BUDGET.limit, {cache: CACHE})
            with engine.container(spec) as container:
                evidence = run_bazel(container, job, [], log, lambda *_: None)
        assert evidence.bazel_code == 0, log.getvalue()
        return log.getvalue().splitlines()

    return bazel


def test_the_runtime_and_both_delegates_get_through_analysis(job, output_of):
    build_without_running = [*bazel_command(BAZEL_6, BUDGET), "--nobuild"]
    lines = output_of(job, *([*build_without_running, *each.arguments] for each in job.invocations))
    assert (
        sum("Build completed successfully" in line for line in lines) == len(job.invocations) == 2
    )


def compiles(engine, image, source, *flags, files=None):
    command = ["clang", "-fsyntax-only", "-std=c++17", *flags, "source.cc"]
    with engine.container(ContainerSpec(image, command, GIB)) as container:
        container.send({"source.cc": source.encode(), **(files or {})})
        list(container.run())
        return container.wait().code == 0


def test_the_flex_library_keeps_only_the_ops_in_use(job, engine, image):
    source = """
        #include "ops.h"
        static_assert(SHOULD_REGISTER_OP("Erf") && SHOULD_REGISTER_OP_KERNEL("Any"));
        static_assert(!SHOULD_REGISTER_OP("Er") && !SHOULD_REGISTER_OP("Erfc"));
    """
    header = job.files[f"{OURS}/flex_ops/ops_to_register.h"]
    assert compiles(engine, image, source, files={"ops.h": header})


def test_the_flags_for_2_12_get_clang_past_the_fault_in_its_flatbuffers(engine, image):
    source = "template <class T> struct Span { const int n; void Set(int m) { n = m; } };"
    flags = upstream_pins().releases["2.12"].flags
    for_clang = [flag.removeprefix("--cxxopt=") for flag in flags if flag.startswith("--cxxopt=")]
    assert not compiles(engine, image, source)
    assert compiles(engine, image, source, *for_clang)


@pytest.mark.parametrize("bazel", [BAZEL_6, BAZEL_7], ids=lambda bazel: bazel.version)
def test_each_bazel_accepts_its_flags(job, output_of, bazel):
    flags = [word for word in job.invocations[0].arguments if not word.startswith("//")]
    lines = output_of(job, [*bazel_command(bazel, BUDGET), *flags])
    assert any("Build completed successfully" in line for line in lines)
    assert not [line for line in lines if "local_" in line and "deprecated" in line]


@pytest.mark.usefixtures("project", "image")
def test_patches_alone_stay_in_the_slim_workspace():
    recipe = write_recipe(f"source: {{patches: '{DATA}/message.patch'}}", artifacts="c_library:")
    manifest = build(recipe)
    assert manifest["workspace"] == "slim"
    library = f"{manifest['folder']}/{manifest['artifacts'][0]['path']}"
    refusal = run("verify", library, "--model", one_op_model("other.tflite", "FLOOR"), expect=5)
    assert "Patched by the vendor" in refusal.stdout

    text = (DATA / "message.patch").read_text().replace("error_reporter", "absent")
    recipe.with_name("stale.patch").write_text(text.replace("Didn't", "Did not"))
    stale = write_recipe("source: {patches: stale.patch}", artifacts="c_library:")
    assert "A patch does not apply" in run("build", stale, expect=2).stderr
