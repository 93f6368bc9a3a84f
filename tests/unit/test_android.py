"""These tests cover what a build for Android does before and after the compile."""

import io
import stat
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import fetch_ndk
from builder.artifacts.aar.audit import aar_min_sdk
from builder.artifacts.packing import zip_bytes
from builder.compile.job import classes_of
from builder.prepare.sources.tree import Tree
from builder.support.errors import InputError
from builder.toolchain.ndk import TOOLCHAIN, find_ndk
from builder.verify.audit.archive import read_archive
from builder.verify.proof.devices import attached_devices
from fake_artifacts import write_files
from helpers import DATA, write_recipe
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project")

RUNTIME_CLASS = "org/tensorflow/lite/Interpreter.class"
API_CLASS = "org/tensorflow/lite/InterpreterApi$Options.class"


@pytest.fixture(autouse=True)
def _no_ndk(monkeypatch):
    monkeypatch.delenv("ANDROID_NDK_HOME", raising=False)


def make_ndk(revision="27.2.1", host=TOOLCHAIN):
    Path("ndk", host, "bin").mkdir(parents=True)
    Path("ndk", host, "bin/clang").touch()
    Path("ndk/source.properties").write_text(f"Pkg.Desc = Android NDK\nPkg.Revision = {revision}\n")
    return Path("ndk")


def test_a_bare_x86_64_is_androids_under_aar_and_linuxs_elsewhere(cli):
    recipe = write_recipe(
        artifacts="aar: {archs: [x86_64, ARM64]}\n"
        "  c_library: {archs: [x86_64, x86, android-x86_64]}"
    )
    assert [artifact["archs"] for artifact in cli("plan", recipe, "--json").json["artifacts"]] == [
        ["android-x86_64", "android-arm64-v8a"],
        ["linux-x86_64", "android-x86", "android-x86_64"],
    ]


def test_with_no_ndk_the_remedy_comes_before_the_engine_is_asked(cli):
    recipe = write_recipe(artifacts="[aar, wheel]")
    refused = cli("build", recipe)
    assert refused.code == 3
    assert "--accept-android-licenses" in refused.err
    for way_out in (["--only", "wheel"], ["--accept-android-licenses"], ["--ndk", make_ndk()]):
        assert "No container engine" in cli("build", recipe, *way_out).err


@pytest.mark.parametrize(
    ("ndk", "problem"),
    [
        ({"revision": "21.4.7"}, "not NDK r25 or later"),
        ({"host": "darwin-x86_64"}, "not an NDK for Linux"),
    ],
)
def test_an_unusable_ndk(cli, ndk, problem):
    result = cli("build", write_recipe(artifacts="aar"), "--ndk", make_ndk(**ndk))
    assert result.code == 3
    assert problem in result.err


def test_an_accepted_licence_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("ANDROID_NDK_HOME", str(make_ndk()))
    assert find_ndk(None, licence_accepted=False).version == "27.2.1"
    assert find_ndk(None, licence_accepted=True).folder is None


def test_the_ndk_is_checked_and_unpacked_with_its_links_and_modes():
    with zipfile.ZipFile("ndk.zip", "w") as archive:
        for name, mode, content in [
            (f"{TOOLCHAIN}/bin/clang-18", stat.S_IFREG | 0o755, "compiler"),
            (f"{TOOLCHAIN}/bin/clang", stat.S_IFLNK | 0o777, "clang-18"),
            ("simpleperf/unused", stat.S_IFREG | 0o644, ""),
        ]:
            member = zipfile.ZipInfo(f"android-ndk-r27c/{name}")
            member.external_attr = mode << 16
            archive.writestr(member, content)
    downloaded = io.BytesIO()
    wrong_checksum = "0" * 40
    with pytest.raises(SystemExit, match="SHA-1"):
        fetch_ndk.download(Path("ndk.zip").absolute().as_uri(), wrong_checksum, downloaded)

    fetch_ndk.unpack(downloaded, Path("ndk"))
    clang = Path("ndk", TOOLCHAIN, "bin/clang")
    assert clang.is_symlink()
    assert clang.read_text() == "compiler"
    assert clang.stat().st_mode & 0o111 == 0o111
    assert not Path("ndk/simpleperf").exists()


def test_only_devices_that_are_ready_count(monkeypatch):
    monkeypatch.delenv("ANDROID_HOME", raising=False)
    monkeypatch.setenv("PATH", "/nonexistent")
    assert attached_devices() == "adb is not installed"
    monkeypatch.setenv("PATH", f"{DATA / 'stand_ins'}:/usr/bin:/bin")
    (device,) = attached_devices()
    assert (device.serial, device.abis, device.api_level) == ("stand-in", ("x86_64",), 30)


def packed_aar(api, release="2.14.1"):
    options = f"{{min_sdk: 26, api: {api}, maven: {{group: com.example}}}}"
    build = prepared(write_recipe("version: 1.4.0", artifacts=f"aar: {options}"))
    build = replace(build, tree=Tree(release))
    write_files("built", {classes_of("jni"): zip_bytes({RUNTIME_CLASS: b"", API_CLASS: b""})})
    for binary in binaries_of(build, "aar"):
        write_files("built", {binary.path: b"library", binary.symbols: b"symbols"})
    (aar,) = packages_of(build, "aar", "built")
    return aar


@pytest.mark.parametrize(
    ("api", "classes"), [("bundled", [RUNTIME_CLASS, API_CLASS]), ("split", [RUNTIME_CLASS])]
)
def test_what_goes_into_an_aar(api, classes):
    members = read_archive(packed_aar(api).content, "the AAR")
    assert aar_min_sdk(members) == 26
    assert "jni/arm64-v8a/libtensorflowlite_jni.so" in members
    assert "jni/armeabi-v7a/libtensorflowlite_jni.so" in members
    assert "proguard.txt" in members
    assert list(read_archive(members["classes.jar"], "its classes")) == classes


@pytest.mark.parametrize(
    ("api", "dependencies", "excludes_stock_api"),
    [("bundled", [], True), ("split", ["tensorflow-lite-api"], False)],
)
def test_what_goes_beside_an_aar(api, dependencies, excludes_stock_api):
    aar = packed_aar(api)
    stem = "maven/com/example/demo-tflite/1.4.0/demo-tflite-1.4.0"
    assert aar.extras[f"{stem}.aar"] == aar.content

    pom = ElementTree.fromstring(aar.extras[f"{stem}.pom"])
    listed = pom.findall(".//{*}dependency/{*}artifactId")
    assert [element.text for element in listed] == dependencies

    gradle = aar.extras["gradle.txt"].decode()
    assert 'implementation("com.example:demo-tflite:1.4.0")' in gradle
    assert ('module = "tensorflow-lite-api"' in gradle) == excludes_stock_api


def test_a_split_aar_depends_on_the_api_of_its_own_release():
    (requirement,) = packed_aar("split", "2.16.2").requires
    assert requirement.versions == "==2.16.1"


def test_a_release_with_no_api_module_cannot_be_split():
    with pytest.raises(InputError, match=r"no tensorflow-lite-api for 2\.19"):
        packed_aar("split", "2.19.0")
