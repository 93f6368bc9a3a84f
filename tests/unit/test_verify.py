"""Each check, on an artifact that is broken in just that way."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.artifacts.packing import op_list_json, tar_gz_bytes, zip_bytes
from builder.artifacts.wheel.audit import record_hash
from builder.compile.job import Binary
from builder.formats.op_list import FILENAME
from builder.toolchain.platforms import PLATFORMS
from builder.verify.audit import archive
from fake_binaries import C_API, JAVA_API, java_class, library
from helpers import one_op_model, write_recipe
from stages import prepared

P = "org/tensorflow/lite/"
JNI = "libtensorflowlite_jni.so"
RUN = "Java_org_tensorflow_lite_Wrapper_run_1it"
WITH_CXX = ["libc.so.6", "libstdc++.so.6"]
CXX = ["_Znwm", "__cxa_throw", "_ZTISt9exception", "_ZNSolsEi", "_ZTVN10__cxxabiv117__class_type"]
MANIFEST = (
    b'<manifest xmlns:android="http://schemas.android.com/apk/res/android">'
    b'<uses-sdk android:minSdkVersion="21"/></manifest>'
)


def present(files):
    return {name: content for name, content in files.items() if content is not None}


def classes(changes=None):
    found = {name: {} for name in (*JAVA_API, "InterpreterFactoryImpl", "nnapi/NnApiDelegateImpl")}
    found["Interpreter"] = {
        "methods": ["runSignature", "getSignatureKeys"],
        "uses": [P + "Wrapper", P + "Tensor"],
    }
    found["Wrapper"] = {"native": ["run_it"]}
    return {
        f"{P}{n}.class": java_class(P + n, **how)
        for n, how in present(found | (changes or {})).items()
    }


def android(*imports, **changes):
    basics = ["memcpy@LIBC", "__android_log_print", *imports]
    return library(
        **{"needed": ["libc.so", "liblog.so"], "imports": basics, "exports": [RUN]} | changes
    )


def linux(*imports, **changes):
    basics = ["memcpy@GLIBC_2.17", *imports]
    return library(
        **{"needed": ["libc.so.6"], "imports": basics, "exports": [RUN, "PyInit__x", *C_API]}
        | changes
    )


def aar(arm=None, java=None, files=None):
    contents = {
        "AndroidManifest.xml": MANIFEST,
        "classes.jar": zip_bytes(classes(java)),
        f"jni/arm64-v8a/{JNI}": arm or android(),
        f"jni/x86_64/{JNI}": android(machine="x86_64"),
    }
    return "a.aar", zip_bytes(present(contents | (files or {})))


def wheel(extension=None, tampered=False):
    files = {"t/interpreter.py": b"", "t/_x.so": extension or linux("PyErr_Print")}
    record = "".join(f"{name},{record_hash(data)},0\n" for name, data in files.items())
    files |= {"t-1.dist-info/RECORD": record.encode(), "t/interpreter.py": b"#" * tampered}
    return "t-1-cp311-cp311-manylinux2014_aarch64.whl", zip_bytes(files)


def jar(native=None):
    return "a.jar", zip_bytes(classes() | {f"native/linux-aarch64/{JNI}": native or linux()})


def c_library(native=None, name="c-linux-aarch64.tar.gz", header=b""):
    return name, tar_gz_bytes(
        {"lib/libc_api.so": native or linux(), "include/tensorflow/lite/c/c_api.h": header}
    )


SOUND = {
    "aar": aar(),
    "aar, API split off": aar(java=dict.fromkeys(JAVA_API)),
    "wheel": wheel(),
    "wheel, linked to a libstdc++ with no versions": wheel(linux(*CXX, needed=WITH_CXX)),
    "jar": jar(),
    "c": c_library(),
    "c for Android": c_library(android(exports=C_API), "c-android-arm64-v8a.tar.gz"),
    "bare library": ("libtensorflowlite_c.so", linux()),
}

BROKEN = {
    "no manifest": (aar(files={"AndroidManifest.xml": None}), "AAR layout"),
    "one ABI lacks a library": (aar(files={"jni/arm64-v8a/libextra.so": android()}), "AAR layout"),
    "a misplaced library": (aar(files={f"lib/{JNI}": android()}), "AAR layout"),
    "a truncated library": (aar(android()[:200]), "native libraries"),
    "the wrong machine for its folder": (aar(android(machine="x86_64")), "machine"),
    "glibc posing as Android": (aar(linux()), "Android library"),
    "4 KB pages in one ABI": (aar(android(alignment=4096)), "16 KB pages"),
    "an undeclared library": (
        aar(android(needed=["libc.so", "liblog.so", "libprotobuf.so"])),
        "system libraries",
    ),
    "a missing custom op": (aar(android("_ZN6tflite37Register_DETECTIONEv")), "undefined symbols"),
    "liblog not linked": (aar(android(needed=["libc.so"])), "undefined symbols"),
    "a libc symbol of Android 8": (aar(android("strtod_l@LIBC_O")), "min_sdk"),
    "a libc symbol of Android 6": (aar(android("stderr@LIBC")), "min_sdk"),
    "built for a later Android": (aar(android(android_api=26)), "min_sdk"),
    "no classes": (aar(files={"classes.jar": zip_bytes({})}), "Java classes"),
    "half of the API": (aar(java={"Delegate": None}), "Java classes"),
    "no signatures": (aar(java={"Interpreter": {}}), "Java classes"),
    "a dangling reference": (aar(java={"Wrapper": None}), "class references"),
    "a native method with no body": (aar(android(exports=[])), "native methods"),
    "Java 17 classes": (aar(java={"Tensor": {"release": 17}}), "Java bytecode"),
    "a changed file": (wheel(tampered=True), "wheel contents"),
    "no entry point": (wheel(linux(exports=[])), "wheel contents"),
    "the wrong machine for its tag": (wheel(linux(machine="x86_64")), "machine"),
    "a newer glibc than its tag": (wheel(linux("dlopen@GLIBC_2.34")), "manylinux tag"),
    "a newer libstdc++ than its tag": (wheel(linux("_Z1f@GLIBCXX_3.4.29")), "manylinux tag"),
    "a library that Linux may lack": (
        wheel(linux(needed=["libc.so.6", "libruy.so"])),
        "system libraries",
    ),
    "an undefined symbol on Linux": (jar(linux("_ZN6google8protobuf")), "undefined symbols"),
    "libstdc++ not linked": (jar(linux(*CXX)), "undefined symbols"),
    "an undefined symbol beside libstdc++": (
        jar(linux(*CXX, "_ZN6tflite3FooESt6string", needed=WITH_CXX)),
        "undefined symbols",
    ),
    "the wrong machine in a jar": (jar(linux(machine="x86_64")), "machine"),
    "the wrong machine for its name": (c_library(linux(machine="x86_64")), "machine"),
    "glibc in an Android tarball": (
        c_library(name="c-android-arm64-v8a.tar.gz"),
        "Android library",
    ),
    "no C API": (c_library(linux(exports=[])), "C API"),
    "a missing header": (c_library(header=b'#include "tensorflow/lite/gone.h"'), "C headers"),
}


def verify(cli, artifact):
    Path(artifact[0]).write_bytes(artifact[1])
    return cli("verify", artifact[0], "--json")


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
        (aar()[1][:-30], "not a readable zip or tar"),
        (c_library()[1][:-8] + bytes(8), "not a readable zip or tar"),  # a wrong checksum
        (zip_bytes({"../../etc/x": b""}), "escaping path"),
        (tar_gz_bytes({"/etc/x": b""}), "escaping path"),
        (
            zip_bytes({str(n): b"" for n in range(archive.MAX_MEMBERS + 1)}),
            "more than 20,000 files",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hostile_archives_are_refused(cli, content, message):
    result = verify(cli, ("a.aar", content))
    assert result.code == 2
    assert message in result.err


def test_an_archive_is_refused_by_its_stated_size(cli):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bomb:
        bomb.writestr("big", b"")
        bomb.filelist[0].file_size = archive.MAX_UNPACKED + 1
    assert "more than 1 GiB" in verify(cli, ("a.aar", buffer.getvalue())).err


@given(st.dictionaries(st.integers(0, 700), st.integers(0, 255), min_size=1, max_size=4))
def test_damaged_contents_never_crash_the_audit(cli, changes):
    def damaged(data):
        return bytes(changes.get(i, byte) for i, byte in enumerate(data))

    files = {"classes.jar": zip_bytes({n: damaged(d) for n, d in classes().items()})}
    assert verify(cli, aar(damaged(android()), files=files)).code in (0, 5)


def test_check_names_each_missing_op_and_version(cli):
    ready = prepared(write_recipe())
    listed = op_list_json(ready, [Binary(PLATFORMS["linux-aarch64"], "c")])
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

    Path("theirs.jar").write_bytes(jar()[1])
    assert cli("check", "theirs.jar", "chime.tflite").code == 2
