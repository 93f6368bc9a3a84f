"""`runtime.cpu`, and the platforms that have only wheels and C libraries."""

import json
from pathlib import Path

import pytest

from builder.artifacts.runtime_files import op_list_json
from builder.artifacts.wheel.runners import wheel_runners
from builder.compile.job import Binary
from builder.compile.workspaces.platform_table import platform_files
from builder.formats.op_list import FILENAME
from builder.toolchain.cpus import boards, cpus_of, features_of, machines_with
from builder.toolchain.emulation import targets_to_prove
from builder.toolchain.platforms import PLATFORMS, linux_machines
from builder.verify.proof.runners import ProofSite
from builder.workflows.plan import plan_recipe
from helpers import write_recipe
from stages import prepared

pytestmark = pytest.mark.usefixtures("project")

NEW_PLATFORMS = ["armv7l", "armv6l", "riscv64", "musl-aarch64", "musl-x86_64"]


def cpus_in(recipe, kind="c_library"):
    archs = plan_recipe(recipe).artifacts[kind].archs
    return {platform.name: platform.cpu and platform.cpu.name for platform in archs}


def library_recipe(extra, archs="aarch64"):
    return write_recipe(extra, artifacts=f"c_library: {{archs: {archs}}}")


@pytest.mark.parametrize(
    ("written", "cpu"),
    [
        ("cortex-a53", "cortex-a53"),
        ("Cortex_A53", "cortex-a53"),
        ("raspberry-pi-4", "cortex-a72"),
        ("Raspberry Pi 5", "cortex-a76"),
        ("ti-am62a", "cortex-a53"),
        ("{arm64: cortex-a55}", "cortex-a55"),
        ("any", None),
        ("{aarch64: false}", None),
    ],
)
def test_a_processor_or_a_board_names_the_cpu(written, cpu):
    assert cpus_in(library_recipe(f"runtime: {{cpu: {written}}}")) == {"linux-aarch64": cpu}


def test_one_processor_goes_to_each_platform_that_it_can_run():
    archs = "[aarch64, armv7l, musl-aarch64, x86_64, arm64-v8a]"
    assert cpus_in(library_recipe("runtime: {cpu: raspberry-pi-4}", archs)) == {
        "linux-aarch64": "cortex-a72",
        "linux-armv7l": "cortex-a72",
        "musl-aarch64": "cortex-a72",
        "linux-x86_64": None,
        "android-arm64-v8a": None,
    }


def test_a_recipe_can_drop_the_cpu_of_its_base():
    Path("base.yaml").write_text("runtime: {cpu: cortex-a76}\n")
    recipe = library_recipe("extends: base.yaml\nruntime: {cpu: any}")
    assert cpus_in(recipe) == {"linux-aarch64": None}


@pytest.mark.parametrize(
    ("artifacts", "extra", "message"),
    [
        ("wheel", "runtime: {cpu: raspberry-pi4}", "raspberry-pi-3, raspberry-pi-4"),
        ("wheel", "runtime: {cpu: raspberry-pi-zero}", "the arm1176 of raspberry-pi-zero"),
        ("wheel", "runtime: {cpu: [cortex-a53]}", "expected one value"),
        ("wheel", "runtime: {cpu: {x86_64: haswell}}", "no runtime for linux-x86_64"),
        ("wheel", "runtime: {cpu: {arm64-v8a: cortex-a53}}", "'arm64-v8a' is not"),
        ("aar", "runtime: {cpu: cortex-a53}", "no runtime for Linux"),
        ("wheel", "runtime: {cpu: cortex-a53}\nsource: {workspace: upstream}", "`runtime.cpu`"),
        ("wheel: {archs: riscv64}", "source: {workspace: upstream}", "for linux-riscv64"),
        ("jar: {archs: armv7l}", "", "only wheels and C libraries"),
        ("c_library: {archs: musl-x86_64, cpp: true}", "", "as `sysroot`"),
        ("c_library: {archs: arm64-v8a, link: static}", "", "only for Linux"),
        ("c_library: {cpp: true}", "source: {workspace: upstream}", "only the slim workspace"),
    ],
)
def test_what_cannot_be_built_is_refused_by_the_plan(cli, artifacts, extra, message):
    refused = cli("plan", write_recipe(extra, artifacts=artifacts))
    assert refused.code == 2
    assert message in refused.err


def test_the_plan_shows_the_cpu(cli):
    recipe = library_recipe("runtime: {cpu: raspberry-pi-3}")
    assert "cortex-a53 for linux-aarch64" in cli("plan", recipe).out
    (artifact,) = json.loads(cli("plan", recipe, "--json").out)["artifacts"]
    assert artifact["cpus"] == {"linux-aarch64": "cortex-a53"}


def test_one_recipe_can_have_a_wheel_for_every_platform(cli):
    archs = ", ".join(["aarch64", "x86_64", *NEW_PLATFORMS])
    planned = cli("plan", write_recipe(artifacts=f"wheel: {{archs: [{archs}]}}"), "--json")
    assert len(json.loads(planned.out)["artifacts"][0]["archs"]) == 7


def test_the_table_names_only_what_it_defines():
    assert all(machines_with(cpu) for cpu in boards().values())
    for machine in linux_machines():
        assert cpus_of(machine)
        for cpu in cpus_of(machine).values():
            assert list(features_of(machine, cpu.needs)) == list(cpu.needs)


@pytest.mark.parametrize("name", [name for name in PLATFORMS if "android" not in name])
def test_each_platform_is_proved_on_its_newest_and_its_oldest_processor(name):
    newest, *oldest = targets_to_prove(PLATFORMS[name], "x86_64")
    assert newest.qemu_model is None
    assert oldest
    assert all("-cpu" in target.emulator for target in oldest)


def test_an_artifact_says_which_processor_to_prove_it_on():
    build = prepared(library_recipe("runtime: {cpu: raspberry-pi-5}"))
    (platform,) = build.artifacts["c_library"].archs
    members = {FILENAME: op_list_json(build, [Binary(platform, "c")])}
    fitted = ProofSite("x86_64").fit(PLATFORMS["linux-aarch64"], members)
    assert [each.qemu_model for each in targets_to_prove(fitted, "x86_64")] == ["cortex-a76"]


def test_only_a_runtime_that_needs_more_than_its_machine_checks_the_processor():
    header = "platforms/generated/linux-aarch64/target_processor.h"
    assert b"TARGET_NEEDS" not in platform_files()[header]
    tuned = plan_recipe(library_recipe("runtime: {cpu: cortex-a76}")).artifacts["c_library"].archs
    assert b'{kHwcap, 20, "asimddp ' in platform_files(tuned)[header]


@pytest.mark.parametrize(
    ("tag", "title"),
    [
        ("cp310-abi3-manylinux_2_34_armv7l", "Python 3.11, NumPy 1.24.2, armv7l under qemu"),
        ("cp312-cp312-linux_armv6l", "Python 3.11, NumPy 1.24.2, armv6l under qemu"),
        ("cp310-abi3-manylinux_2_38_riscv64", "Python 3.13, NumPy 2.2.4, riscv64 under qemu"),
        ("cp310-abi3-musllinux_1_2_x86_64", "Python 3.13, NumPy 2.4.6, musl-x86_64"),
    ],
)
def test_a_check_names_the_python_that_really_ran(tag, title):
    listed = op_list_json(prepared(write_recipe()), [Binary(PLATFORMS["linux-aarch64"], "c")])
    members = {"tflite_runtime/interpreter.py": b"", f"tflite_runtime/{FILENAME}": listed}
    wheel = Path(f"tflite_runtime-1-{tag}.whl")
    assert wheel_runners(wheel, members, ProofSite("x86_64"))[0].title == title


def test_a_strangers_wheel_is_never_run_on_a_python_that_it_is_not_for():
    wheel = Path("tflite_runtime-1-cp312-cp312-linux_armv7l.whl")
    members = {"tflite_runtime/interpreter.py": b""}
    assert wheel_runners(wheel, members, ProofSite("x86_64")) == []


def test_a_tuned_library_is_not_overwritten_by_the_plain_one_that_aot_compares_with():
    (tuned,) = (
        plan_recipe(library_recipe("runtime: {cpu: cortex-a53}")).artifacts["c_library"].archs
    )
    assert Binary(tuned, "c").path != Binary(PLATFORMS["linux-aarch64"], "c").path
