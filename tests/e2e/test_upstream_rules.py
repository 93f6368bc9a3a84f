"""What the upstream workspace generates, put before real Bazel and the tree's real macros.

Nothing is compiled: tests/upstream does that. With no network, the pinned dependencies stand in
for the tree's downloads.
"""

import io
from dataclasses import replace

import pytest

from builder.compile.bazel_run import bazel_command, run_bazel
from builder.compile.job import Bazel, Invocation
from builder.compile.workspaces.upstream import OURS, upstream_job
from builder.containers.engine.container import ContainerSpec
from builder.containers.guest_programs import guest_command
from builder.containers.images.upstream import ensure_upstream
from builder.containers.volumes import CACHE
from builder.planning.memory.budget import Budget
from builder.planning.memory.profile import shipped_profile
from builder.prepare.sources.tree import Tree
from builder.support.progress import Progress
from builder.support.units import GIB
from helpers import DATA, build, one_op_model, run, write_recipe
from stages import binaries_of, prepared

BAZEL_6 = Bazel.from_conda("/opt/upstream-bazel", "6.6.0")
BAZEL_7 = Bazel.from_conda("/opt/bazel", "7.7.1")
BUDGET = Budget(shipped_profile("upstream"), 3 * GIB, jobs=1)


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
    return replace(job, prepare=[word.replace("download", "pinned") for word in job.prepare])


@pytest.fixture
def output_of(engine, image):
    def bazel(job, *commands):
        job = replace(job, invocations=[Invocation("", command, {}) for command in commands])
        upstream, log = ensure_upstream(engine, image, None, Progress()), io.StringIO()
        with engine.temporary_volume() as cache:
            spec = ContainerSpec(upstream, guest_command("supervise"), BUDGET.limit, {cache: CACHE})
            with engine.container(spec) as container:
                evidence = run_bazel(container, job, [], log, lambda *_: None)
        assert evidence.bazel_code == 0, log.getvalue()
        return log.getvalue().splitlines()

    return bazel


def test_the_aar_flex_and_gpu_targets_load(job, output_of):
    targets = [word for word in job.invocations[0].arguments if word.startswith("//")]
    lines = output_of(job, [*BAZEL_6.program, "query", f"deps(set({' '.join(targets)}), 2)"])
    assert {
        f"//{OURS}:libtensorflowlite_jni.so",
        f"//{OURS}:libtensorflowlite_flex_jni.so",
        "//tensorflow/lite/java:libtensorflowlite_gpu_jni.so",
        f"//{OURS}:flex-classes",
    } <= set(lines)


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
