"""`verify` gives the right verdict on other people's C libraries, jars and AARs."""

from pathlib import Path

import pytest

from builder.artifacts.packing import tar_gz_bytes, zip_bytes
from builder.formats.checks import verdict
from fake_artifacts import (
    JNI_FUNCTION,
    JNI_LIBRARY,
    FakeArtifact,
    aar,
    android_library,
    c_library,
    class_files,
    linux_library,
)
from fake_binaries import C_API, library, static_library
from fake_wheels import MACH_O, PE, shared

C_LIBRARY = "lib/libtensorflowlite_c.so"
APPLE_DOUBLE = b"\0\5\x16\7" + bytes(300)
MUSL_LIBRARY = library(needed=["libc.so"], imports=["memcpy"], exports=C_API)
NO_RUNTIME = dict.fromkeys(["Interpreter", "Wrapper"])
NO_LIBRARIES = dict.fromkeys(f"jni/{abi}/{JNI_LIBRARY}" for abi in ("arm64-v8a", "x86_64"))


def tarball(files, name="c.tar.gz"):
    return FakeArtifact(name, tar_gz_bytes(files))


def jar(files):
    return FakeArtifact("a.jar", zip_bytes(class_files() | files))


def bare(name, *exports):
    return FakeArtifact(name, shared(exports=exports))


# Each entry has an artifact, its verdict, and a check with the status that explains it.
CASES = {
    "made by Finder": (
        FakeArtifact(
            "Archive.zip",
            zip_bytes(
                {
                    "c/lib.so": linux_library(),
                    "c/.DS_Store": b"",
                    "__MACOSX/c/._lib.so": APPLE_DOUBLE,
                    "c/lib.so.2": b"lib.so",
                }
            ),
        ),
        "sound",
        ("native libraries", "passed"),
    ),
    "made by macOS's tar": (
        tarball({C_LIBRARY: linux_library(), "lib/._libtensorflowlite_c.so": APPLE_DOUBLE}),
        "sound",
        ("native libraries", "passed"),
    ),
    "litter among an AAR's classes": (
        aar(files={"classes.jar": zip_bytes(class_files() | {"org/._A.class": APPLE_DOUBLE})}),
        "sound",
        ("Java classes", "passed"),
    ),
    "no machine in its name": (bare("lib.so", *C_API), "sound", ("machine", "skipped")),
    "a machine that we do not build for": (
        c_library(linux_library(machine="s390x"), "c-linux-s390x.tar.gz"),
        "sound",
        ("machine", "passed"),
    ),
    "x86_64 code named armhf": (
        c_library(linux_library(machine="x86_64"), "c-linux-armhf.tar.gz"),
        "failed",
        ("machine", "failed"),
    ),
    "a folder for each machine": (
        tarball({f"{each}/lib.so": linux_library(machine=each) for each in ("i686", "x86_64")}),
        "sound",
        ("machine", "passed"),
    ),
    "musl": (tarball({C_LIBRARY: MUSL_LIBRARY}), "sound", ("undefined symbols", "passed")),
    "glibc named musl": (
        c_library(name="c-musl-aarch64.tar.gz"),
        "failed",
        ("system libraries", "failed"),
    ),
    "Android named Linux": (
        c_library(android_library(exports=C_API)),
        "failed",
        ("system libraries", "failed"),
    ),
    "an executable stack": (
        c_library(linux_library(stack="rwx")),
        "failed",
        ("executable stack", "failed"),
    ),
    "4 KB pages": (c_library(linux_library(alignment=4096)), "failed", ("16 KB pages", "failed")),
    "a delegate that needs a driver": (
        tarball({C_LIBRARY: linux_library(), "lib/libgpu.so": shared(needs=["libEGL.so.1"])}),
        "sound, with warnings",
        ("system libraries", "warning"),
    ),
    "the C++ API": (bare("libtensorflowlite.so", "_ZN6tflite3Foo"), "sound", ("C API", "skipped")),
    "a bare JNI library": (bare(JNI_LIBRARY, JNI_FUNCTION), "sound", ("C API", "skipped")),
    "an include in a comment": (
        c_library(header=b'/// #include "tensorflow/lite/gone.h"'),
        "sound",
        ("C headers", "passed"),
    ),
    "for macOS": (tarball({"lib/c.dylib": MACH_O}), "not checked", ("C API", "skipped")),
    "for Windows": (tarball({"c.dll": PE}), "not checked", ("machine", "skipped")),
    "only static": (tarball({"c.a": static_library()}), "not checked", ("C API", "skipped")),
    "Mach-O named Linux": (c_library(MACH_O), "failed", ("native libraries", "failed")),
    "a jar for macOS": (jar({"a.dylib": MACH_O}), "not checked", ("native methods", "skipped")),
    "a jar for Linux and Windows": (
        jar({f"linux-arm64/{JNI_LIBRARY}": linux_library(), "windows-x86_64/a.dll": PE}),
        "sound",
        ("other systems", "skipped"),
    ),
    "a jar with the wrong code for armv7l": (
        jar({f"linux-armv7l/{JNI_LIBRARY}": linux_library()}),
        "failed",
        ("machine", "failed"),
    ),
    "an AAR with an old ABI and a DSP's library": (
        aar(
            files={
                f"jni/armeabi/{JNI_LIBRARY}": android_library(machine="armel"),
                "assets/libskel.so": library("hexagon"),
            }
        ),
        "sound",
        ("AAR layout", "passed"),
    ),
    "an AAR of the API alone": (
        aar(classes=NO_RUNTIME, files=NO_LIBRARIES),
        "not checked",
        ("16 KB pages", "skipped"),
    ),
    "an AAR that lost its libraries": (
        aar(files=NO_LIBRARIES),
        "failed",
        ("native libraries", "failed"),
    ),
    "Mach-O in an AAR": (aar(MACH_O), "failed", ("native libraries", "failed")),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_and_the_check_behind_it(cli, name):
    artifact, expected, (check_name, status) = CASES[name]
    Path(artifact.name).write_bytes(artifact.content)
    result = cli("verify", artifact.name, "--json")
    statuses = {check["name"]: check["status"] for check in result.json["checks"]}
    assert (result.json["verdict"], statuses[check_name]) == (expected, status), result.out
    assert result.code == (5 if expected == "failed" else 0)


def test_libraries_that_all_need_each_other_are_refused(cli):
    names = [f"lib{number}.so" for number in range(100)]
    files = {name: library(needed=names) for name in names}
    files |= {f"user{number}.so": library(needed=names[:1]) for number in range(200)}
    Path("tangle.zip").write_bytes(zip_bytes(files))
    result = cli("verify", "tangle.zip")
    assert result.code == 2
    assert "than the audit reads" in result.err


def test_a_check_stops_at_endless_problems():
    def problems():
        number = 0
        while True:
            yield str(number := number + 1)

    assert verdict("a", problems()).reason == "1; 2; 3; 4; 5; 6; 7; 8; and at least 992 more"
