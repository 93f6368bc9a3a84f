import io
import stat
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import fetch_ndk
from builder.artifacts.aar.audit import aar_min_sdk
from builder.artifacts.packing import zip_bytes
from builder.compile.job import classes_of
from builder.toolchain.ndk import TOOLCHAIN, find_ndk
from builder.verify.audit.archive import read_archive
from builder.verify.proof.devices import attached_devices
from helpers import DATA, write_recipe
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project")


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
    with pytest.raises(SystemExit, match="SHA-1"):
        fetch_ndk.download(
            Path("ndk.zip").absolute().as_uri(), "0" * 40, downloaded := io.BytesIO()
        )
    fetch_ndk.unpack(downloaded, Path("ndk"))
    clang = Path("ndk", TOOLCHAIN, "bin/clang")
    assert (clang.is_symlink(), clang.read_text(), clang.stat().st_mode & 0o111) == (
        True,
        "compiler",
        0o111,
    )
    assert not Path("ndk/simpleperf").exists()


def test_only_devices_that_are_ready_count(monkeypatch):
    monkeypatch.delenv("ANDROID_HOME", raising=False)
    monkeypatch.setenv("PATH", "/nonexistent")
    assert attached_devices() == "adb is not installed"
    monkeypatch.setenv("PATH", f"{DATA / 'stand_ins'}:/usr/bin:/bin")
    assert [(d.serial, d.abis, d.api_level) for d in attached_devices()] == [
        ("stand-in", ("x86_64",), 30)
    ]


@pytest.mark.parametrize("api", ["bundled", "split"])
def test_what_goes_into_an_aar_and_beside_it(api):
    options = f"{{min_sdk: 26, api: {api}, maven: {{group: com.example}}}}"
    ready = prepared(write_recipe("version: 1.4.0", artifacts=f"aar: {options}"))
    names = [
        f"org/tensorflow/lite/{name}.class" for name in ("Interpreter", "InterpreterApi$Options")
    ]
    built = {classes_of("jni"): zip_bytes(dict.fromkeys(names, b""))}
    for binary in binaries_of(ready, "aar"):
        built |= {binary.path: b"library", binary.symbols: b"symbols"}
    for name, content in built.items():
        Path("built", name).parent.mkdir(parents=True, exist_ok=True)
        Path("built", name).write_bytes(content)

    (package,) = packages_of(ready, "aar", "built")
    members = read_archive(package.content, "")
    assert aar_min_sdk(members) == 26
    assert {
        "jni/arm64-v8a/libtensorflowlite_jni.so",
        "jni/armeabi-v7a/libtensorflowlite_jni.so",
        "proguard.txt",
    } < set(members)
    assert list(read_archive(members["classes.jar"], "")) == (
        names if api == "bundled" else names[:1]
    )

    stem = "maven/com/example/demo-tflite/1.4.0/demo-tflite-1.4.0"
    assert package.extras[f"{stem}.aar"] == package.content
    dependencies = ElementTree.fromstring(package.extras[f"{stem}.pom"]).findall(
        ".//{*}dependency/{*}artifactId"
    )
    assert [element.text for element in dependencies] == ["tensorflow-lite-api"] * (api == "split")
    gradle = package.extras["gradle.txt"].decode()
    assert 'implementation("com.example:demo-tflite:1.4.0")' in gradle
    assert ('module = "tensorflow-lite-api"' in gradle) == (api == "bundled")
