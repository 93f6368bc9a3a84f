"""These tests cover the recipes that need TensorFlow's own workspace, such as for Flex ops."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from builder.artifacts.aar.audit import aar_min_sdk
from builder.artifacts.packing import tar_gz_bytes, zip_bytes
from builder.compile.job import classes_of
from builder.compile.memory_history import MemoryHistory
from builder.compile.workspaces.upstream import upstream_job
from builder.planning.flex_advice import advice_for
from builder.prepare.sources.tree import Tree
from builder.verify.audit.archive import read_archive
from builder.workflows.plan import plan_recipe
from fake_artifacts import write_files
from helpers import one_op_model, write_recipe
from stages import binaries_of, packages_of, prepared


@pytest.fixture(autouse=True)
def _flex_model(project):
    one_op_model("bert.tflite", "FlexErf")


def flex_recipe(runtime="flex: true", source="", artifacts="aar"):
    extra = f"runtime: {{{runtime}}}\n"
    if source:
        extra += f"source: {{{source}}}\n"
    return write_recipe(extra, models="bert.tflite", artifacts=artifacts)


def test_a_flex_model_is_refused_with_advice(cli):
    one_op_model("bert.tflite", "FlexStringLower")
    result = cli("build", flex_recipe(runtime=""))
    assert result.code == 2
    for part in (
        "hours",
        "6,240 MiB of memory",
        "150 MB",
        "converting again may avoid it: move the text processing",
        "flex: true",
    ):
        assert part in result.err


@pytest.mark.parametrize(
    ("op", "advice"),
    [
        ("FlexConv2D", "CONV_2D is built in"),
        ("FlexTensorListReserve", "batch size"),
        ("FlexQr", "no built-in"),
    ],
)
def test_the_advice_suits_the_op(op, advice):
    assert advice in advice_for(op)


def test_a_flex_recipe_plans_two_aars_on_an_estimate(cli):
    plan = cli("plan", flex_recipe(), "--json", "--memory", "7g", "--cpus", "16").json
    assert plan["artifacts"][0]["files"] == ["demo-0.0.0.aar", "demo-0.0.0-select-tf-ops.aar"]
    assert (plan["workspace"], plan["flex_ops"]) == ("upstream", ["FlexErf"])
    assert (plan["memory"]["jobs"], plan["memory"]["figures"]) == (1, "estimate")

    history = MemoryHistory(plan_recipe(flex_recipe()))
    history.remember_success(history.shipped)
    assert history.figures == "learned"


def test_flex_in_2_gib_is_refused(cli):
    result = cli("plan", flex_recipe(), "--memory", "2g")
    assert result.code == 4
    assert "at least 6240m" in result.err


@pytest.mark.parametrize(
    ("extra", "workspace", "reason"),
    [
        ("runtime: {flex: true}", "slim", "a kernel for every op"),
        ("source: {patches: chime.tflite}", "slim", "a kernel for every op"),
        ("runtime: {gpu: true}", "upstream", "the GPU delegate"),
        ("source: {git: 'https://git.example/fork', ref: v2.16.1}", "upstream", "your own source"),
        ("source: {workspace: upstream}", "upstream", "asks for it"),
    ],
)
def test_plan_says_which_workspace_and_why(cli, extra, workspace, reason):
    plan = cli("plan", write_recipe(extra, artifacts="aar"), "--json", "--memory", "8g").json
    assert plan["workspace"] == workspace
    assert reason in plan["workspace_reason"]


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"source": "workspace: slim"}, "source.workspace"),
        ({"source": "dependencies: pinned"}, "source.dependencies"),
        ({"artifacts": "jar"}, "artifacts.jar"),
        ({"runtime": "flex: true, gpu: true", "artifacts": "wheel"}, "runtime.gpu"),
    ],
)
def test_what_cannot_be_combined(cli, changes, key):
    result = cli("plan", flex_recipe(**changes))
    assert result.code == 2
    assert f"{key}: " in result.err


def test_a_tree_of_the_users_own_may_have_newer_ops(cli):
    model = one_op_model("new.tflite", "STABLEHLO_ADD")
    recipe = write_recipe("source: {git: 'https://git.example/fork'}", models=model)
    assert cli("plan", recipe, "--json", "--memory", "8g").json["ops"] == ["STABLEHLO_ADD"]


def test_the_flags_of_upstreams_scripts(cli):
    Path("my_op.cc").touch()
    flags = [
        f"--input_models=bert.tflite,{one_op_model('own.tflite', 'MyOp')}",
        "--target_archs=x86,arm64-v8a",
        "--tflite_custom_ops_srcs=my_op.cc",
        "--tflite_custom_ops_deps=//tensorflow/lite/kernels:padding",
        "--cache_dir=cache",
        "--memory=8g",
    ]
    assert "FlexErf" in cli("plan", *flags).err
    plan = cli("plan", *flags, "--flex", "--json").json
    (aar,) = plan["artifacts"]
    assert aar["files"] == ["tensorflow-lite.aar", "tensorflow-lite-select-tf-ops.aar"]
    assert aar["archs"] == ["android-x86", "android-arm64-v8a"]
    assert plan["ops"] == ["MyOp", "FlexErf"]


def test_those_flags_do_not_mix_with_a_recipe(cli):
    assert cli("plan", write_recipe(), "--flex").code == 2


def test_a_mistyped_architecture_in_those_flags_gets_a_suggestion(cli):
    result = cli("build", "--input_models=chime.tflite", "--target_archs=arm64-v8")
    assert "Did you mean arm64-v8a" in result.err


def native_libraries_in(aar):
    return [name for name in read_archive(aar.content, aar.name) if name.startswith("jni/")]


@pytest.fixture
def build():
    return prepared(flex_recipe("flex: true, gpu: true", artifacts="aar: {archs: x86}"))


@pytest.fixture
def aars(build):
    for binary in binaries_of(build, "aar"):
        classes = zip_bytes({f"{binary.interface}.class": b""})
        outputs = {binary.path: b"", binary.symbols: b"", classes_of(binary.interface): classes}
        write_files("built", outputs)
    return packages_of(build, "aar", "built")


def test_each_delegate_gets_an_aar_and_a_maven_module(aars):
    runtime, flex, gpu = aars
    assert native_libraries_in(runtime) == ["jni/x86/libtensorflowlite_jni.so"]
    assert native_libraries_in(flex) == ["jni/x86/libtensorflowlite_flex_jni.so"]
    assert native_libraries_in(gpu) == ["jni/x86/libtensorflowlite_gpu_jni.so"]
    assert runtime.extras["gradle.txt"].decode().count("implementation(") == 3


def test_gradle_excludes_both_names_of_the_stock_gpu_delegate(aars):
    gradle = aars[0].extras["gradle.txt"].decode()
    for module in ("tensorflow-lite-gpu", "litert-gpu"):
        assert f'module = "{module}"' in gradle
        assert f'module = "{module}-api"' in gradle


def invocations_for(build, release):
    build = replace(build, tree=Tree(release, bazel="6.5.0"))
    return upstream_job(build, binaries_of(build, "aar"), Path()).invocations


def test_only_the_gpu_delegate_needs_android_8(build, aars):
    members = [read_archive(aar.content, aar.name) for aar in aars]
    assert list(map(aar_min_sdk, members)) == [24, 24, 26]
    assert b"libOpenCL-car.so" in members[-1]["AndroidManifest.xml"]
    _, for_gpu = invocations_for(build, "2.14.1")
    assert {"--define=min_sdk=26", "//tflite_builder:gpu/library.so"} <= set(for_gpu.arguments)


@pytest.mark.parametrize(
    ("release", "flag"),
    [
        ("2.12.0", "--cxxopt=-fdelayed-template-parsing"),
        ("2.12.0", "--distinct_host_configuration=true"),
        ("2.18.0", "--repo_env=HERMETIC_PYTHON_VERSION=3.10"),
        ("2.20.0", "--repo_env=USE_PYWRAP_RULES="),
    ],
)
def test_a_release_gets_the_flags_without_which_it_fails(build, release, flag):
    assert flag in invocations_for(build, release)[0].arguments


def test_bazel_7_gets_no_flag_that_it_has_dropped(build):
    assert "--distinct_host_configuration=true" not in invocations_for(build, "2.20.0")[0].arguments


def test_a_tree_whose_xla_has_pythons_headers_gets_ours_there(build):
    headers = "third_party/xla/third_party/python_runtime/BUILD"
    java = ("java/src/main", "delegates/nnapi/java", "delegates/flex/java", "delegates/gpu/java")
    sources = [f"tensorflow/lite/{folder}/A.java" for folder in java]
    tree = dict.fromkeys([headers, "tensorflow/lite/delegates/flex/build_def.bzl", *sources], b"")
    job = upstream_job(replace(build, tree=Tree(bazel="7.4.1")), [], Path())
    files = {
        name: Path.read_bytes(x) if isinstance(x, Path) else x for name, x in job.files.items()
    }
    write_files("work", {**files, "tree.tar.gz": tar_gz_bytes(tree)})
    prepare = ["sh", "tflite_builder/prepare.sh", "tree.tar.gz", "0", "download"]
    subprocess.run(prepare, cwd="work", check=True)
    assert "@image//:python" in Path("work", headers).read_text()
