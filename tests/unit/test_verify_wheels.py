"""`verify` gives the right verdict on wheels that other people build."""

from pathlib import Path

import pytest

from builder.artifacts.wheel.runners import wheel_runners
from builder.verify.audit.archive import read_archive
from builder.verify.proof.runners import ProofSite
from fake_binaries import C_API
from fake_wheels import (
    EXTENSION,
    INTERPRETER_TEXT,
    MACH_O,
    PE,
    extension,
    musl_extension,
    shared,
    wheel,
    wheel_of,
    wheel_with_suffix,
)

CXX = ["libstdc++.so.6"]
MUSLLINUX = "musllinux_1_2_aarch64"
C_LIBRARY = "sample/lib/libtensorflowlite_c.so"
STOCK_EXTENSION = "_pywrap_tensorflow_interpreter_wrapper"
DEPENDENCY = {"sample.libs/liba.so": shared(soname="liba.so", exports=["a"])}
CHAIN = {
    "sample.libs/liba.so": shared(needs=["libb.so"], exports=["a"]),
    "sample.libs/libb.so": shared(),
}
PRELOADER = {"sample/__init__.py": b'ctypes.CDLL(folder + "/liba.so", ctypes.RTLD_GLOBAL)'}
IN_DATA_FOLDER = wheel_of(
    {
        "sample-1.data/purelib/sample/interpreter.py": b"",
        f"sample-1.data/purelib/{EXTENSION}": extension(
            "a", needs=["liba.so"], runpath="$ORIGIN/../sample.libs"
        ),
        **DEPENDENCY,
    },
    python="cp311-cp311",
)


def user_of_a(**changes):
    return extension("a", needs=["liba.so"], **changes)


def for_machine(machine, platform, **changes):
    return wheel(extension(machine=machine, **changes), platform)


SOUND = {
    "armv7l with an unversioned __aeabi_atexit": wheel(
        extension("__aeabi_atexit", "_Znwj", needs=CXX, machine="armv7l"), "manylinux_2_34_armv7l"
    ),
    "ARMv6 code tagged armv6l": for_machine("armv6l", "linux_armv6l"),
    "ARMv6 code tagged armv7l": for_machine("armv6l", "linux_armv7l"),
    "i686": for_machine("i686", "manylinux2014_i686"),
    "riscv64": for_machine("riscv64", "manylinux_2_27_riscv64"),
    "ppc64le": for_machine("ppc64le", "manylinux2014_ppc64le"),
    "s390x": for_machine("s390x", "manylinux2014_s390x"),
    "4 KB pages on x86_64": for_machine("x86_64", "manylinux2014_x86_64", alignment=4096),
    "no PT_GNU_STACK on arm64": wheel(extension(stack=None)),
    "musl": wheel(musl_extension("deflate", needs=["libz.so.1"]), MUSLLINUX),
    "a compound tag": wheel(platform="manylinux_2_17_aarch64.manylinux2014_aarch64"),
    "a glibc that has no policy of its own": wheel(
        extension("f@GLIBC_2.29"), "manylinux_2_29_aarch64"
    ),
    "libmvec under a tag that has it": wheel(
        extension(needs=["libmvec.so.1"]), "manylinux_2_28_aarch64"
    ),
    "the unversioned symbols of zlib": wheel(extension("inflate", needs=["libz.so.1"])),
    "a new libstdc++ that it bundles": wheel(
        extension("f@GLIBCXX_3.4.30@libstdc++.so.6", needs=CXX, rpath="$ORIGIN"),
        files={"sample/libstdc++.so.6": shared(exports=["f"])},
    ),
    "only the C library": wheel_of({C_LIBRARY: shared(exports=C_API)}),
    "a runtime inside something larger": wheel_of(
        {"sample/libtasks.so": shared(exports=[INTERPRETER_TEXT])}
    ),
    "its own suffix": wheel_with_suffix(".cpython-311-aarch64-linux-gnu.so"),
    "its own suffix on Arm": wheel_with_suffix(
        ".cpython-37m-arm-linux-gnueabihf.so",
        "armv7l",
        platform="linux_armv7l",
        python="cp37-cp37m",
    ),
    "abi3": wheel_with_suffix(".abi3.so", python="cp310-abi3"),
    "a dependency on its RUNPATH": wheel(
        user_of_a(runpath="/build:${ORIGIN}/../sample.libs"), files=DEPENDENCY
    ),
    "a chain of dependencies on its RPATH": wheel(
        user_of_a(rpath="$ORIGIN/../sample.libs"), files=CHAIN
    ),
    "files in the data folder": IN_DATA_FOLDER,
    "a plug-in that needs what the import has loaded": wheel(
        user_of_a(runpath="$ORIGIN/../sample.libs"),
        files={**DEPENDENCY, "sample/plugins/libnpu.so": shared("a", needs=["liba.so"])},
    ),
    "macOS litter": wheel(
        files={"sample/.DS_Store": b"x"}, unrecorded={"__MACOSX/sample/._extension.so": b"x"}
    ),
    "another package's RECORD": wheel(files={"sample/vendor/a-1.dist-info/RECORD": b""}),
    "a signature": wheel(unrecorded={"sample-1.dist-info/RECORD.jws": b"{}"}),
}

# Each entry has a wheel, the one check that does not pass, and words from its reason.
WARNED = {
    "a plug-in that needs a vendor's library": (
        wheel(files={"sample/libplugin.so": shared("_ZN2ov4Core", needs=["libopenvino.so"])}),
        "system libraries",
        "the optional sample/libplugin.so needs libopenvino.so",
    ),
    "a plug-in for a newer glibc": (
        wheel(files={"sample/libplugin.so": shared("f@GLIBC_2.34")}),
        "manylinux tag",
        "GLIBC_2.34",
    ),
    "a library for a DSP": (
        wheel(files={"sample/libskel.so": shared(machine="hexagon", needs=["libc++.so.1"])}),
        "machine",
        "not aarch64",
    ),
    "a spare copy for another machine": (
        wheel_of(
            {
                C_LIBRARY: shared(exports=C_API),
                "sample/x64/libtensorflowlite_c.so": shared(exports=C_API, machine="x86_64"),
            }
        ),
        "machine",
        "is for x86_64",
    ),
    "`any` with code for several systems": (
        wheel_of({C_LIBRARY: shared(exports=C_API), "sample/c.dll": PE}, "any"),
        "machine",
        "only for Windows, aarch64",
    ),
    "a dependency that ctypes loads first": (
        wheel(user_of_a(), files=DEPENDENCY | PRELOADER),
        "system libraries",
        "only after that has been loaded",
    ),
    "a symbol from a library that ctypes loads first": (
        wheel(extension("a"), files=DEPENDENCY | PRELOADER),
        "undefined symbols",
        "leaves a to",
    ),
    "libm not linked": (wheel(extension("expf")), "undefined symbols", "leaves expf to"),
    "a WHEEL file with another tag": (
        wheel(listed_tag="cp311-cp311-linux_x86_64"),
        "wheel tags",
        "pip goes by the name",
    ),
    "one mistyped tag of two": (
        wheel(platform="manylinux2014_aarch64.manylinux2015_aarch64"),
        "wheel tags",
        "manylinux2015_aarch64",
    ),
    "an extension for every Python 3": (wheel(python="py3-none"), "extension suffixes", "py3-none"),
    "no runtime": (wheel_of({"sample/libblas.so": shared()}), "runtime", "any sign"),
}

BROKEN = {
    "x86_64 code tagged armv7l": (for_machine("x86_64", "linux_armv7l"), "machine", "x86_64"),
    "ARMv7 code tagged armv6l": (for_machine("armv7l", "linux_armv6l"), "machine", "ARMv7"),
    "soft-float code": (for_machine("armel", "manylinux2014_armv7l"), "machine", "soft-float"),
    "big-endian code": (for_machine("ppc64", "manylinux2014_ppc64le"), "machine", "ppc64, not"),
    "code for one of two machines": (
        wheel(platform="manylinux2014_aarch64.manylinux2014_x86_64"),
        "machine",
        "not x86_64",
    ),
    "`any` with code for one machine": (wheel(platform="any"), "machine", "only for aarch64"),
    **{
        f"the tag {platform}": (wheel(platform=platform), "wheel tags", platform)
        for platform in (
            *("manylinux_2_17_aarch46", "manylinux2015_aarch64", "manylinux_2_17_arm64"),
            *("manylinux1_aarch64", "manylinux2014_armv6l", "linux_arm64", "macos_12_0_arm64"),
            "manylinux_2_288_aarch64",
        )
    },
    "an ABI of another Python": (wheel(python="cp311-cp310"), "wheel tags", "cp311-cp310"),
    "CXXABI_1.3.13": (wheel(extension("f@CXXABI_1.3.13")), "manylinux tag", "CXXABI_1.3.13"),
    "GCC_7.0.0": (wheel(extension("f@GCC_7.0.0")), "manylinux tag", "GCC_7.0.0"),
    "ZLIB_1.2.9": (wheel(extension("f@ZLIB_1.2.9")), "manylinux tag", "ZLIB_1.2.9"),
    "LIBATOMIC_1.2": (wheel(extension("f@LIBATOMIC_1.2")), "manylinux tag", "LIBATOMIC_1.2"),
    "GLIBC_PRIVATE": (wheel(extension("f@GLIBC_PRIVATE")), "manylinux tag", "GLIBC_PRIVATE"),
    "too new for manylinux1": (
        for_machine("x86_64", "manylinux1_x86_64"),
        "manylinux tag",
        "GLIBC_2.17",
    ),
    "too new for the older of two tags": (
        wheel(extension("f@GLIBC_2.28"), "manylinux2014_aarch64.manylinux_2_28_aarch64"),
        "manylinux tag",
        "manylinux2014",
    ),
    "a blacklisted symbol": (
        wheel(extension("__cxa_thread_atexit_impl@GLIBC_2.18")),
        "manylinux tag",
        "__cxa_thread_atexit_impl",
    ),
    "a new libstdc++ with no versions": (
        wheel(extension("_ZSt28__throw_bad_array_new_lengthv", needs=CXX)),
        "manylinux tag",
        "GLIBCXX_3.4.29",
    ),
    "libstdc++ under musllinux": (
        wheel(musl_extension(needs=CXX), MUSLLINUX),
        "system libraries",
        "libstdc++.so.6",
    ),
    "a missing custom op on musl": (
        wheel(musl_extension("_ZN6tflite8RegisterEv"), MUSLLINUX),
        "undefined symbols",
        "_ZN6tflite8RegisterEv",
    ),
    **{
        f"the suffix {suffix} in {python}": (
            wheel_with_suffix(suffix, python=python),
            "extension suffixes",
            suffix,
        )
        for suffix, python in (
            (".cpython-310-aarch64-linux-gnu.so", "cp311-cp311"),
            (".cpython-311-x86_64-linux-gnu.so", "cp311-cp311"),
            (".cpython-311-aarch64-linux-musl.so", "cp311-cp311"),
            (".cpython-311-aarch64-linux-gnu.so", "cp311-abi3"),
            (".cpython-311-aarch64-linux-gnu.so", "py3-none"),
            (".abi3.so", "cp313-cp313t"),
        )
    },
    "a dependency with no run path": (
        wheel(
            user_of_a(), files={"sample/liba.so": shared(soname="liba.so", exports=["a", *C_API])}
        ),
        "system libraries",
        "no run path",
    ),
    "a run path of the machine that built it": (
        wheel(user_of_a(runpath="/build/sample.libs"), files=DEPENDENCY),
        "system libraries",
        "no run path",
    ),
    "a chain of dependencies on its RUNPATH": (
        wheel(user_of_a(runpath="$ORIGIN/../sample.libs"), files=CHAIN),
        "system libraries",
        "liba.so needs sample.libs/libb.so",
    ),
    "a symbol that its dependency lacks": (
        wheel(user_of_a(runpath="$ORIGIN"), files={"sample/liba.so": shared()}),
        "undefined symbols",
        "needs a,",
    ),
    "an executable stack": (wheel(extension(stack="rwx")), "executable stack", "glibc 2.41"),
    "no PT_GNU_STACK on x86_64": (
        for_machine("x86_64", "manylinux2014_x86_64", stack=None),
        "executable stack",
        "PT_GNU_STACK",
    ),
    "4 KB pages on arm64": (wheel(extension(alignment=4096)), "16 KB pages", EXTENSION),
    "the stock extension alone": (
        wheel_of(
            {f"a/{STOCK_EXTENSION}.so": shared(exports=[f"PyInit_{STOCK_EXTENSION}", *C_API])},
            python="cp311-cp311",
        ),
        "wheel contents",
        "no interpreter.py",
    ),
    "half of the C API": (
        wheel_of({C_LIBRARY: shared(exports=["TfLiteInterpreterCreate"])}),
        "runtime",
        "TfLiteModelCreate",
    ),
    "Mach-O code tagged for Linux": (wheel(MACH_O), "native libraries", "is for macOS"),
    "Linux code tagged for macOS": (
        wheel(platform="macosx_12_0_arm64"),
        "native libraries",
        "no library in it is",
    ),
}


def verify(cli, artifact, *flags):
    Path(artifact.name).write_bytes(artifact.content)
    return cli("verify", artifact.name, *flags)


def complaints(result):
    return {
        check["name"]: (check["status"], check["reason"])
        for check in result.json["checks"]
        if check["status"] in ("warning", "failed")
    }


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_wheel_has_no_warning(cli, name):
    result = verify(cli, SOUND[name], "--json")
    assert (complaints(result), result.json["verdict"], result.code) == ({}, "sound", 0)


@pytest.mark.parametrize("name", WARNED)
def test_what_is_odd_gets_a_warning_that_blocks_nothing(cli, name):
    artifact, check, words = WARNED[name]
    result = verify(cli, artifact, "--json")
    assert list(complaints(result)) == [check]
    assert words in complaints(result)[check][1]
    assert (result.json["verdict"], result.code) == ("sound, with warnings", 0)


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_wheel_fails_just_that_check(cli, name):
    artifact, check, words = BROKEN[name]
    result = verify(cli, artifact, "--json")
    assert list(complaints(result)) == [check]
    assert words in complaints(result)[check][1]
    assert (result.json["verdict"], result.code) == ("failed", 5)


@pytest.mark.parametrize(
    ("artifact", "check", "words"),
    [
        (wheel(platform=MUSLLINUX), "musllinux tag", "is linked against glibc"),
        (wheel(musl_extension()), "manylinux tag", "is linked against musl"),
    ],
    ids=["glibc", "musl"],
)
def test_the_c_library_must_be_that_of_the_tag(cli, artifact, check, words):
    status, reason = complaints(verify(cli, artifact, "--json"))[check]
    assert status == "failed"
    assert words in reason


@pytest.mark.parametrize(
    ("artifact", "system"),
    [
        (wheel(MACH_O, "macosx_12_0_arm64"), "macOS"),
        (wheel(platform="win_amd64", files={EXTENSION: None, "sample/a.pyd": PE}), "Windows"),
    ],
    ids=["macOS", "Windows"],
)
def test_a_wheel_for_another_system_is_not_checked(cli, artifact, system):
    document = verify(cli, artifact, "--json").json
    assert document["verdict"] == "not checked"
    passed = [check["name"] for check in document["checks"] if check["status"] == "passed"]
    assert passed == ["wheel contents", "wheel tags"]
    (tag,) = [check for check in document["checks"] if check["name"] == "manylinux tag"]
    assert tag["reason"] == f"not checked: the wheel is for {system}"
    assert "its native code was not checked" in verify(cli, artifact).out.splitlines()[0]


def test_a_plain_linux_tag_has_no_policy_to_pass(cli):
    checks = verify(cli, wheel(platform="linux_aarch64"), "--json").json["checks"]
    assert [check["name"] for check in checks if check["status"] != "passed"] == ["manylinux tag"]


def test_the_headline_counts_warnings(cli):
    headline = verify(cli, wheel(extension("expf"))).out.splitlines()[0]
    assert headline.endswith("(wheel): sound, with warnings (10 passed, 1 warning)")


@pytest.mark.parametrize(
    ("artifact", "programs"),
    [
        (wheel(python="cp311-abi3"), {"Python 3.11", "Python 3.14"}),
        (IN_DATA_FOLDER, {"Python 3.11"}),
        (SOUND["only the C library"], {"C"}),
        (SOUND["a runtime inside something larger"], set()),
        (SOUND["musl"], set()),
        (wheel(MACH_O, "macosx_12_0_arm64"), set()),
    ],
    ids=["abi3", "data folder", "C library", "embedded", "musl", "macOS"],
)
def test_what_runs_the_models(artifact, programs):
    members = read_archive(artifact.content, artifact.name)
    runners = wheel_runners(Path(artifact.name), members, ProofSite("aarch64"))
    assert {runner.title.partition(",")[0] for runner in runners} == programs
    assert all(runner.argv[-1] == "sample" for runner in runners if "Python" in runner.title)


def test_a_wheel_that_pip_would_refuse_for_its_missing_wheel_file_fails(cli):
    name, content = wheel(files={"sample-1.dist-info/WHEEL": None})
    Path(name).write_bytes(content)
    result = cli("verify", name)
    assert result.code == 5
    assert "there is no WHEEL file" in result.out
