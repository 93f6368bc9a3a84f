"""The Android configuration, driven through real Bazel with a stand-in laid out like an NDK.

What comes out is linked against glibc. It is not an AAR that works, and the audit must say so.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from builder.compile.compiler import Compiler
from builder.compile.memory_history import MemoryHistory
from builder.compile.workspaces.slim import slim_job
from builder.containers.images.android import ensure_android
from builder.containers.volumes import CACHE_VOLUME
from builder.planning.memory.budget import ResourceRequest
from builder.support.progress import Progress
from builder.toolchain.ndk import TOOLCHAIN, find_ndk
from builder.verify.audit.archive import read_archive
from builder.workflows.plan import plan_recipe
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
    tools.mkdir()
    (root / "ndk/source.properties").write_text("Pkg.Revision = 27.0.0-stand-in\n")
    shutil.copy(STAND_INS / "clang", tools)
    shutil.copy(STAND_INS / "log.h", headers / "android")
    for tool in ("llvm-ar", "llvm-objcopy", "llvm-strip"):
        (tools / tool).symlink_to(f"/usr/lib/llvm-19/bin/{tool}")
    return root / "ndk"


def test_a_build_with_the_stand_in_publishes_nothing(ndk):
    recipe = write_recipe(artifacts="aar: {archs: [arm64-v8a, armeabi-v7a, x86], min_sdk: 26}")
    assert "is not for Android" in run("build", recipe, "--ndk", ndk, expect=5).stderr
    assert not Path("dist").exists()


def test_the_android_sources_link_and_the_audit_refuses_the_result(ndk, engine, monkeypatch):
    recipe = write_recipe(
        "runtime: {xnnpack: false}", artifacts="aar: {archs: x86_64, min_sdk: 26}"
    )
    ready = prepared(recipe)
    image = ensure_android(engine, find_ndk(ndk, licence_accepted=False), Progress())
    job = slim_job(ready.runtime.selection, binaries_of(ready, "aar"))
    with Path("log").open("w") as log:
        compiler = Compiler(
            engine, image, CACHE_VOLUME, MemoryHistory(plan_recipe(recipe)), Progress(), log
        )
        compiler.compile(job, ResourceRequest(), Path("built"))
    (package,) = packages_of(ready, "aar", "built")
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
