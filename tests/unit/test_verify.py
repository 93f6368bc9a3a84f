"""Each check of `verify` is tried on an artifact that is broken in just that way."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.artifacts.packing import tar_gz_bytes, zip_bytes
from builder.artifacts.runtime_files import op_list_json
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit import archive_budget
from fake_artifacts import (
    JNI_LIBRARY,
    FakeArtifact,
    aar,
    android_library,
    c_library,
    class_files,
    jar,
    linux_library,
    wheel,
)
from fake_binaries import C_API, JAVA_API
from helpers import one_op_model, write_recipe
from stages import prepared

WITH_LIBSTDCXX = ["libc.so.6", "libstdc++.so.6"]
CXX_SYMBOLS = [
    "_Znwm",
    "__cxa_throw",
    "_ZTISt9exception",
    "_ZNSolsEi",
    "_ZTVN10__cxxabiv117__class_type",
]

SOUND = {
    "aar": aar(),
    "aar, API split off": aar(classes=dict.fromkeys(JAVA_API)),
    "aar whose RELRO range reaches the end of its segment": aar(android_library(relro_end=4096)),
    "c for 32-bit Android 5": c_library(
        android_library(
            "__aeabi_memcpy4", "__gnu_Unwind_Find_exidx", machine="armel", exports=C_API
        ),
        "c-android-armeabi-v7a.tar.gz",
    ),
    "wheel": wheel(),
    "wheel, linked to a libstdc++ with no versions": wheel(
        linux_library(*CXX_SYMBOLS, needed=WITH_LIBSTDCXX)
    ),
    "wheel that needs libraries on manylinux's list": wheel(
        linux_library(needed=["libc.so.6", "libX11.so.6", "ld-linux-aarch64.so.1"])
    ),
    "wheel whose tag is just new enough": wheel(
        linux_library("strlcpy@GLIBC_2.38"), tag="manylinux_2_38_aarch64"
    ),
    "jar": jar(),
    "c": c_library(),
    "c for Android": c_library(android_library(exports=C_API), "c-android-arm64-v8a.tar.gz"),
    "bare library": FakeArtifact("libtensorflowlite_c.so", linux_library()),
}

# Each entry has an artifact, and the one check that it must fail.
BROKEN = {
    "no manifest": (aar(files={"AndroidManifest.xml": None}), "AAR layout"),
    "one ABI lacks a library": (
        aar(files={"jni/arm64-v8a/libextra.so": android_library()}),
        "AAR layout",
    ),
    "a misplaced library": (aar(files={f"lib/{JNI_LIBRARY}": android_library()}), "AAR layout"),
    "a truncated library": (aar(android_library()[:200]), "native libraries"),
    "the wrong machine for its folder": (aar(android_library(machine="x86_64")), "machine"),
    "glibc posing as Android": (aar(linux_library()), "Android library"),
    "4 KB pages in one ABI": (aar(android_library(alignment=4096)), "16 KB pages"),
    "a RELRO range that ends within its segment": (
        aar(android_library(relro_end=512)),
        "16 KB pages",
    ),
    "32-bit Arm's helpers on arm64": (aar(android_library("__aeabi_memcpy4")), "undefined symbols"),
    "an undeclared library": (
        aar(android_library(needed=["libc.so", "liblog.so", "libprotobuf.so"])),
        "system libraries",
    ),
    "a missing custom op": (
        aar(android_library("_ZN6tflite37Register_DETECTIONEv")),
        "undefined symbols",
    ),
    "liblog not linked": (aar(android_library(needed=["libc.so"])), "undefined symbols"),
    "a libc symbol of Android 8": (aar(android_library("strtod_l@LIBC_O")), "min_sdk"),
    "a libc symbol of Android 6": (aar(android_library("stderr@LIBC")), "min_sdk"),
    "built for a later Android": (aar(android_library(android_api=26)), "min_sdk"),
    "no classes": (aar(files={"classes.jar": zip_bytes({})}), "Java classes"),
    "half of the API": (aar(classes={"Delegate": None}), "Java classes"),
    "no signatures": (aar(classes={"Interpreter": {}}), "Java classes"),
    "a dangling reference": (aar(classes={"Wrapper": None}), "class references"),
    "a native method with no body": (aar(android_library(exports=[])), "native methods"),
    "Java 17 classes": (aar(classes={"Tensor": {"release": 17}}), "Java bytecode"),
    "a changed file": (wheel(tampering={"sample/interpreter.py": b"#"}), "wheel contents"),
    "an added file": (wheel(tampering={"sample/extra.py": b""}), "wheel contents"),
    "a removed file": (wheel(tampering={"sample/__init__.py": None}), "wheel contents"),
    "no RECORD": (wheel(tampering={"sample-1.dist-info/RECORD": None}), "wheel contents"),
    "no entry point": (wheel(linux_library(exports=[])), "wheel contents"),
    "the wrong machine for its tag": (wheel(linux_library(machine="x86_64")), "machine"),
    "a newer glibc than its tag": (wheel(linux_library("dlopen@GLIBC_2.34")), "manylinux tag"),
    "a newer libstdc++ than its tag": (
        wheel(linux_library("_Z1f@GLIBCXX_3.4.29")),
        "manylinux tag",
    ),
    "a library that Linux may lack": (
        wheel(linux_library(needed=["libc.so.6", "libruy.so"])),
        "system libraries",
    ),
    "a library that only newer systems have": (
        wheel(linux_library(needed=["libc.so.6", "libmvec.so.1"])),
        "system libraries",
    ),
    "an undefined symbol on Linux": (
        jar(linux_library("_ZN6google8protobuf")),
        "undefined symbols",
    ),
    "libstdc++ not linked": (jar(linux_library(*CXX_SYMBOLS)), "undefined symbols"),
    "an undefined symbol beside libstdc++": (
        jar(linux_library(*CXX_SYMBOLS, "_ZN6tflite3FooESt6string", needed=WITH_LIBSTDCXX)),
        "undefined symbols",
    ),
    "the wrong machine in a jar": (jar(linux_library(machine="x86_64")), "machine"),
    "the wrong machine for its name": (c_library(linux_library(machine="x86_64")), "machine"),
    "glibc in an Android tarball": (
        c_library(name="c-android-arm64-v8a.tar.gz"),
        "Android library",
    ),
    "no C API": (c_library(linux_library(exports=[])), "C API"),
    "a missing header": (c_library(header=b'#include "tensorflow/lite/gone.h"'), "C headers"),
}


def verify(cli, artifact):
    Path(artifact.name).write_bytes(artifact.content)
    return cli("verify", artifact.name, "--json")


def failures(result):
    return [check["name"] for check in result.json["checks"] if check["status"] == "failed"]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_artifact_passes(cli, name):
    result = verify(cli, SOUND[name])
    assert (result.code, failures(result)) == (0, [])


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_artifact_fails_just_that_check(cli, name):
    artifact, check = BROKEN[name]
    result = verify(cli, artifact)
    assert (result.code, failures(result)) == (5, [check])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not an archive", "not a readable zip or tar"),
        (aar().content[:-30], "not a readable zip or tar"),
        # The last eight bytes of a gzip file are its checksum and its length.
        (c_library().content[:-8] + bytes(8), "not a readable zip or tar"),
        (zip_bytes({"../../etc/x": b""}), "escaping path"),
        (tar_gz_bytes({"/etc/x": b""}), "escaping path"),
        (
            zip_bytes({str(number): b"" for number in range(archive_budget.MAX_MEMBERS + 1)}),
            "more than 20,000 files",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hostile_archives_are_refused(cli, content, message):
    result = verify(cli, FakeArtifact("a.aar", content))
    assert result.code == 2
    assert message in result.err


def test_an_archive_is_refused_by_its_stated_size(cli):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bomb:
        bomb.writestr("big", b"")
        bomb.filelist[0].file_size = archive_budget.MAX_UNPACKED + 1
    assert "more than 512 MiB" in verify(cli, FakeArtifact("a.aar", buffer.getvalue())).err


@given(st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=4))
def test_damaged_contents_never_crash_the_audit(cli, new_bytes_by_offset):
    def damaged(content):
        return bytes(new_bytes_by_offset.get(offset, byte) for offset, byte in enumerate(content))

    classes = {name: damaged(content) for name, content in class_files().items()}
    artifact = aar(damaged(android_library()), files={"classes.jar": zip_bytes(classes)})
    assert verify(cli, artifact).code in (0, 5)


def test_check_names_each_missing_op_and_version(cli):
    build = prepared(write_recipe())
    listed = op_list_json(build, [Binary(PLATFORMS["linux-aarch64"], "c")])
    Path("ours.jar").write_bytes(zip_bytes({f"META-INF/{FILENAME}": listed}))
    assert cli("check", "ours.jar", "chime.tflite", one_op_model("v3.tflite", "TANH", 3)).code == 0

    result = cli(
        "check", "ours.jar", "person_int8.tflite", one_op_model("v9.tflite", "TANH", 9), "--json"
    )
    assert result.code == 5
    assert [model["missing"] for model in result.json["models"]] == [
        [
            "the op ADD",
            "the op CONV_2D",
            "the op DEPTHWISE_CONV_2D",
            "int8 in FULLY_CONNECTED (it has bool, float32, int32)",
            "the op MEAN",
        ],
        ["version 9 of TANH (it has 1 to 3)"],
    ]
    assert "add the model to the recipe's `models`" in cli("check", "ours.jar", "v9.tflite").out


def test_check_refuses_an_artifact_with_no_op_list(cli):
    Path("theirs.jar").write_bytes(jar().content)
    result = cli("check", "theirs.jar", "chime.tflite")
    assert result.code == 2
    assert "has no list of its ops" in result.err
