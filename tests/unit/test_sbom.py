"""The bill of materials, and the evidence that it rests on."""

import io
import json
from dataclasses import replace
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from packageurl import PackageURL

import no_engine
from builder.artifacts.components.catalogue import known_components
from builder.artifacts.components.evidence import examine_library, project_of
from builder.artifacts.components.inventory import Inventory, components_of_aot_library
from builder.artifacts.components.line_tables import linked_source_files
from builder.compile.job import classes_of
from builder.formats.manifest import AotRecord, ConversionRecord, read_manifest
from builder.publish.sbom import sbom_for
from builder.support.folders import NATIVE
from builder.toolchain.ndk import Ndk
from builder.toolchain.pins import pins
from builder.toolchain.platforms import PLATFORMS
from fake_artifacts import write_files
from fake_binaries import java_classes_jar
from fake_debug_files import debug_file
from helpers import ROOT, git, write_recipe
from sboms import Sbom, is_spdx
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project")

LINUX = PLATFORMS["linux-aarch64"]
ANDROID = PLATFORMS["android-arm64-v8a"]
FOLDER = Path("dist/demo/0.0.0")
WHEEL_AND_JAR = "{wheel: {python: 3.11}, jar: {archs: [aarch64, x86_64]}}"
GCC_BUILD = "/home/conda/feedstock_root/build_artifacts/gcc_compilers_1"


@pytest.fixture
def built(cli, monkeypatch):
    no_engine.stand_in_for_the_engine(monkeypatch)

    def build(extra="", *flags, **recipe):
        result = cli("build", write_recipe(extra, **recipe), *flags)
        assert result.code == 0, result.err
        return Sbom.in_folder(FOLDER)

    return build


def inventory_of(symbols, platform=LINUX, build=None):
    inventory = Inventory(build or prepared(write_recipe()), [])
    inventory.add_library(symbols, platform)
    return {each.name: each for each in inventory.components}, inventory.is_complete


@pytest.mark.parametrize("dwarf_version", [4, 5])
def test_only_files_whose_code_survived_the_link_count(dwarf_version):
    # There are enough files for their numbers to need two bytes.
    dropped = [f"dropped/{number}.h" for number in range(200)]
    symbols = debug_file(["./a/../kept.cc", "/usr/é.h"], dropped, dwarf_version=dwarf_version)
    assert linked_source_files(ELFFile(io.BytesIO(symbols))) == {"kept.cc", "/usr/é.h"}


@pytest.mark.parametrize(
    ("path", "project"),
    [
        ("external/neon2sse/NEON_2_SSE.h", "neon2sse"),
        ("bazel-out/k8-opt/bin/external/tensorflow/edited/add.cc", "tensorflow"),
        ("tensorflow/lite/core/subgraph.cc", "tensorflow"),
        ("external/com_google_absl/absl/strings/str_cat.cc", "abseil"),
        ("bazel-out/arm-opt/bin/external/FP16/_virtual_includes/FP16/fp16/fp16.h", "fp16"),
        ("external/image/sources/ruy-x86_64/include/ruy/ruy.h", "ruy"),
        ("external/image/targets/aarch64/python3.11/numpy-2.4.6/numpy/ndarraytypes.h", "numpy"),
        ("external/image/targets/aarch64/python3.11/include/python3.11/object.h", "python"),
        ("selection/op_resolver.cc", "tflite-builder"),
        ("selection/custom_ops/libgcc/mine.cc", "custom-ops"),
        (f"{GCC_BUILD}/work/libstdc++-v3/libsupc++/new", "libstdc++"),
        (f"{GCC_BUILD}/work/build/gcc/include/cetintrin.h", "libgcc"),
        (f"{GCC_BUILD}/_build_env/sysroot/usr/include/string.h", "glibc"),
        ("/opt/ndk/toolchains/llvm/sysroot/usr/include/c++/v1/vector", "libc++"),
        ("/opt/ndk/toolchains/llvm/sysroot/usr/include/bits/fortify/string.h", "bionic"),
        ("/somewhere/else.cc", None),
    ],
)
def test_a_path_names_its_project(path, project):
    assert project_of(path) == project


def test_prebuilt_code_is_found_by_the_symbols_that_it_defines():
    def projects(**symbols):
        return examine_library(debug_file(**symbols), LINUX).projects

    assert projects(symbols=["_ZN3ruy7ContextD2Ev", "_init"]) == {"ruy", "glibc"}
    assert projects(imports=["_ZN3ruy7ContextD2Ev"]) == set()
    assert projects(symbols=["_ZN6tflite3MulEPN3ruy7ContextE", "xnn_init"]) == set()


@pytest.mark.parametrize("platform", PLATFORMS.values(), ids=PLATFORMS)
def test_every_repository_of_the_workspace_is_fully_described(platform):
    build = replace(prepared(write_recipe()), ndk=Ndk("r27c"))
    python = None if platform.is_android else "3.11"
    known = known_components(build, platform, python, pinned=True)
    repositories = {path.stem for path in NATIVE.glob("slim/third_party/*.BUILD")} - {"image"}
    for name in repositories:
        assert known[name].sha256
    for name in known.keys() - {"custom-ops", "skylib"}:
        assert known[name].version
        assert is_spdx(known[name].licence)
        assert PackageURL.from_string(known[name].purl).version


def test_android_has_the_ndks_library():
    build = replace(prepared(write_recipe()), ndk=Ndk("r27c"))
    symbols = debug_file(["delegate/api.cc"], symbols=["_ZNSt6__ndk15mutex4lockEv"])
    found, is_complete = inventory_of(symbols, ANDROID, build)
    assert found.keys() == {"libc++", "tflite-builder"}
    assert found["libc++"].version == "r27c"
    assert is_complete


@pytest.mark.parametrize(
    ("paths", "is_complete"),
    [
        (["external/eigen/Eigen/Core"], True),
        (["external/eigen/Eigen/Core", "/somewhere/else.cc"], False),
        (["external/eigen/Eigen/Core", "external/vendor_npu/npu.cc"], False),
        ([], False),
    ],
)
def test_a_library_is_complete_only_if_all_its_code_is_accounted_for(paths, is_complete):
    assert inventory_of(debug_file(paths))[1] == is_complete


def test_an_aot_library_holds_eigen_only_if_it_defines_some():
    def names(archive):
        components = components_of_aot_library(archive, prepared(write_recipe()), LINUX)
        return {component.name for component in components}

    assert names(b"\0.text._ZN3Foo3RunEv\0_ZSt9terminatev\0") == {"xla", "tflite-builder"}
    assert "eigen" in names(b"\0.rela.text._ZN18TfliteBuilderEigen8internal4gebpEv\0")


def test_each_artifact_has_edges_to_what_it_alone_holds(built):
    sbom = built(artifacts=WHEEL_AND_JAR)
    assert sbom.held_by(".whl").keys() == {"tensorflow", "xnnpack", "ruy", "python"}
    assert sbom.held_by(".jar").keys() == {"tensorflow", "xnnpack", "ruy"}
    assert sbom.composition_of(".whl") == sbom.composition_of(".jar") == "complete"

    xnnpack = sbom.held_by(".whl")["xnnpack"]
    pin = pins().sources.packages["xnnpack"]
    assert xnnpack["purl"] == f"pkg:deb/debian/xnnpack@{pin.version}?arch=source"
    assert xnnpack["hashes"] == [{"alg": "SHA-256", "content": pin.sha256}]
    assert xnnpack["licenses"] == [{"expression": "BSD-3-Clause"}]

    def builds_of_ruy(suffix):
        ruys = [part for part in sbom.parts_of(sbom.file(suffix)) if part["name"] == "ruy"]
        return {PackageURL.from_string(ruy["purl"]).qualifiers["arch"] for ruy in ruys}

    assert builds_of_ruy(".whl") == {"arm64"}
    assert builds_of_ruy(".jar") == {"arm64", "amd64"}
    assert sbom.file(".whl")["purl"].startswith("pkg:pypi/tflite-runtime@2.14.1%2Bdemo.0.0.0?")
    assert sbom.file(".jar")["purl"] == "pkg:maven/local.tflite/demo-tflite-jvm@0.0.0"
    assert sbom.required_by(".whl") == {
        "pkg:pypi/numpy": ">=1.23.2",
        "pkg:generic/python": "==3.11.*",
    }
    assert sbom.required_by(".jar") == {}


@pytest.mark.parametrize("api", ["split", "bundled"])
def test_only_a_split_aar_requires_the_api(api):
    build = prepared(write_recipe(artifacts=f"aar: {{archs: x86, api: {api}}}"))
    (binary,) = binaries_of(build, "aar")
    files = {classes_of("jni"): java_classes_jar(), binary.path: b"", binary.symbols: b""}
    write_files("built", files)
    (aar,) = packages_of(build, "aar", "built")
    module = "pkg:maven/org.tensorflow/tensorflow-lite-api@2.14.0?type=aar"
    assert [each.purl for each in aar.requires] == ([module] if api == "split" else [])


def test_a_kept_artifact_keeps_its_components_and_the_bytes_reproduce(built):
    built(artifacts=WHEEL_AND_JAR)
    first = (FOLDER / "sbom.cdx.json").read_bytes()
    next(FOLDER.glob("*.whl")).unlink()
    built("", "--only", "wheel", artifacts=WHEEL_AND_JAR)
    assert (FOLDER / "sbom.cdx.json").read_bytes() == first


def test_an_artifact_with_no_record_of_its_components_is_not_called_complete():
    released = read_manifest(ROOT / "tests/released/4235a2b/project/dist/bell/1.0.0")
    sbom = Sbom(sbom_for(released).decode())
    assert sbom.composition_of(".jar") == "unknown"
    assert sbom.held_by(".jar") == {}


def test_a_fork_that_downloads_its_dependencies_says_only_what_is_known(built):
    version = 'VERSION = "2.16.1"\n'
    write_files("fork", {".bazelversion": b"6.5.0", "tensorflow/tensorflow.bzl": version.encode()})
    for arguments in (["init"], ["add", "."], ["commit", "--message=first"]):
        git("fork", *arguments)
    address = Path("fork").resolve().as_uri()
    sbom = built(f"source: {{git: '{address}'}}")
    held = sbom.held_by(".whl")
    assert sbom.composition_of(".whl") == "incomplete"
    assert held["xnnpack"].keys() == held["ruy"].keys() == {"bom-ref", "type", "name"}

    commit = git("fork", "rev-parse", "HEAD")
    purl = PackageURL.from_string(held["tensorflow"]["purl"])
    assert (purl.type, purl.version) == ("generic", "2.16.1")
    assert purl.qualifiers == {"vcs_url": f"git+{address}@{commit}"}
    assert held["tensorflow"]["pedigree"]["commits"] == [{"uid": commit}]
    assert "hashes" not in held["tensorflow"]


def test_names_may_repeat_and_users_text_stays_text(built):
    built()
    manifest = read_manifest(FOLDER)
    name = 'é "x" <b>#?@.tflite'
    (model,) = manifest.models
    manifest.models = [
        model.model_copy(update={"name": name, "sha256": digit * 64}) for digit in "011"
    ]
    manifest.name, manifest.version = "tensorflow", "1.0+a?b#c"
    manifest.tensorflow.patches = {"patches/1/fix.patch": "0" * 64}
    sbom = Sbom(sbom_for(manifest).decode())
    assert [part["name"] for part in sbom.parts_of(sbom.product)].count(name) == 2
    assert PackageURL.from_string(sbom.product["purl"]).version == "1.0+a?b#c"
    assert "patches/1/fix.patch" in json.dumps(sbom.held_by(".whl")["tensorflow"]["pedigree"])


def test_an_artifact_holds_only_the_models_that_are_compiled_into_it(built):
    built(artifacts=WHEEL_AND_JAR)
    manifest = read_manifest(FOLDER)
    manifest.conversions = [ConversionRecord.model_construct(name="net.pb", sha256="0" * 64)]
    manifest.artifacts[0].classes = [AotRecord.model_construct(model="net.pb")]
    sbom = Sbom(sbom_for(manifest).decode())
    assert sbom.held_by(".whl")["net.pb"]["type"] == "machine-learning-model"
    assert "net.pb" not in sbom.held_by(".jar")
