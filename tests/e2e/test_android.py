"""The Android configuration, driven through real Bazel with a stand-in laid out like an NDK.

What comes out is linked against glibc. It is not an AAR that works, and the audit must say so.
"""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from builder.compile.compiled_build import runtime_job
from builder.compile.compiler import Compiler
from builder.compile.memory_history import MemoryHistory
from builder.containers.images.android import ensure_android
from builder.containers.images.building import ensure_image
from builder.containers.volumes import CACHE_VOLUME
from builder.planning.memory.budget import ResourceRequest
from builder.prepare.conversion.worker import TensorFlowWorker
from builder.support.digests import data_digest, tree_digest
from builder.support.folders import files_under
from builder.support.progress import Progress
from builder.toolchain.ndk import TOOLCHAIN, find_ndk
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit.archive import read_archive
from builder.verify.proof.flex_reference import with_flex_references
from builder.verify.proof.native_runners import java_runners
from builder.verify.proof.prover import Prover
from builder.workflows.plan import plan_recipe
from delegate_programs import write_transformer
from flex_writer import flex_model
from helpers import DATA, run, write_recipe
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project")
STAND_INS = DATA / "stand_ins"


@pytest.fixture(scope="module")
def ndk(tmp_path_factory, image):
    root = tmp_path_factory.mktemp("stand-in")
    tools, headers = (
        root / "ndk" / TOOLCHAIN / "bin",
        root / "ndk" / TOOLCHAIN / "sysroot/usr/include",
    )
    (headers / "android").mkdir(parents=True)
    (headers / "sys").mkdir()
    tools.mkdir()
    (root / "ndk/source.properties").write_text("Pkg.Revision = 27.0.0-stand-in\n")
    shutil.copy(STAND_INS / "clang", tools)
    shutil.copy(STAND_INS / "log.h", headers / "android")
    shutil.copy(STAND_INS / "system_properties.h", headers / "sys")
    for tool in ("llvm-ar", "llvm-objcopy", "llvm-strip"):
        (tools / tool).symlink_to(f"/usr/lib/llvm-19/bin/{tool}")
    return root / "ndk"


def with_32_bit_arm(engine, base):
    context = files_under(DATA / "armhf")
    tag = f"tflite-builder:armhf-{data_digest([base, tree_digest(context)])[:16]}"
    return ensure_image(engine, tag, "32-bit Arm", lambda *_: (base, context), Progress())


def packed_aar(recipe, engine, image):
    """Take a build as far as its AAR, which the audit would then refuse."""
    plan = plan_recipe(recipe)
    ready = prepared(recipe, TensorFlowWorker(lambda: engine, Progress()))
    job = runtime_job(ready, binaries_of(ready, "aar"), Path())
    with Path("log").open("w") as log:
        compiler = Compiler(engine, image, CACHE_VOLUME, MemoryHistory(plan), Progress(), log)
        compiler.compile(job, ResourceRequest(), Path("built"))
    (package,) = packages_of(ready, "aar", "built")
    return package


def runner_for(members, abi):
    library = members[f"jni/{abi}/libtensorflowlite_jni.so"]
    platform = PLATFORMS["linux-aarch64"]
    if abi == "armeabi-v7a":
        names = {"machine": "armv7l", "debian_arch": "armhf", "emulator": "qemu-arm"}
        platform = platform.model_copy(update={"linux": platform.linux.model_copy(update=names)})
    return java_runners(members["classes.jar"], platform, "x86_64", library)[0]


def test_both_arm_abis_give_the_right_outputs_through_jni(ndk, engine):
    write_transformer()
    flex_model("erf.tflite", "Erf")
    flex_model("cumprod.tflite", "Cumprod", (2, 4), [np.array(1, np.int32)], T=1, Tidx=3)
    names = "[transformer.tflite, person_int8.tflite, erf.tflite, cumprod.tflite]"
    recipe = write_recipe(models=names, artifacts="aar: {min_sdk: 26}")
    android = ensure_android(engine, find_ndk(ndk, licence_accepted=False), Progress())
    image = with_32_bit_arm(engine, android)
    members = read_archive(packed_aar(recipe, engine, image).content, "the AAR")

    worker = TensorFlowWorker(lambda: engine, Progress())
    models = list(with_flex_references(plan_recipe(recipe).runtime.models, worker, Path("answers")))
    abis = ("arm64-v8a", "armeabi-v7a")
    runs = Prover(engine, image, Progress()).run(models, [runner_for(members, abi) for abi in abis])
    for abi, outcomes in zip(abis, runs.outcomes, strict=True):
        checks = runs.checks(models, outcomes, abi)
        assert [check for check in checks if check.status != "passed"] == []


def test_a_build_with_the_stand_in_publishes_nothing(ndk):
    recipe = write_recipe(artifacts="aar: {archs: x86, min_sdk: 26}")
    assert "is not for Android" in run("build", recipe, "--ndk", ndk, expect=5).stderr
    assert not Path("dist").exists()


def test_the_android_sources_link_and_the_audit_refuses_the_result(ndk, engine, monkeypatch):
    recipe = write_recipe(
        "runtime: {xnnpack: false}", artifacts="aar: {archs: x86_64, min_sdk: 26}"
    )
    image = ensure_android(engine, find_ndk(ndk, licence_accepted=False), Progress())
    package = packed_aar(recipe, engine, image)
    Path("stand-in.aar").write_bytes(package.content)

    def verdicts(*arguments):
        checks = json.loads(run("verify", "stand-in.aar", "--json", *arguments, expect=5).stdout)[
            "checks"
        ]
        return {check["name"]: check for check in checks}

    audit = verdicts()
    assert [name for name, check in audit.items() if check["status"] == "failed"] == [
        "Android library"
    ]
    assert "needs glibc" in audit["Android library"]["reason"]
    assert audit["native methods"]["status"] == audit["16 KB pages"]["status"] == "passed"

    # The path to a device, with this machine standing in for one.
    Path("device").mkdir()
    monkeypatch.setenv("DEVICE", str(Path("device").absolute()))
    monkeypatch.setenv("PATH", f"{STAND_INS}{os.pathsep}{os.environ['PATH']}")
    ran = verdicts("--model", "chime.tflite", "--model", "person_int8.tflite", "--ndk", ndk)
    assert ran["outputs of chime.tflite (Android, x86_64, API level 30)"]["status"] == "passed"
    assert "CONV_2D" in ran["runs person_int8.tflite (Android, x86_64, API level 30)"]["reason"]
    assert list(Path("device").iterdir()) == []
    assert read_archive(package.extras["symbols/native-debug-symbols.zip"], "").keys() == {
        "x86_64/libtensorflowlite_jni.so.dbg"
    }
