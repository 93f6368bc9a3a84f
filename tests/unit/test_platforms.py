"""A row of the platform table is all that the recipe, Bazel, the image and the proofs go by."""

import re
from types import SimpleNamespace

import pytest

from builder.compile.job import Binary, python_interface
from builder.compile.workspaces.slim import slim_job, workspace_files
from builder.containers.images.toolchain import toolchain_tag
from builder.planning.selection import Selection
from builder.support.folders import NATIVE
from builder.toolchain.emulation import Target
from builder.toolchain.linux_targets import linux_compiler, on_target, parts_to_run, python_parts
from builder.toolchain.pins import read_config
from builder.toolchain.platforms import (
    PLATFORMS,
    machine_of_engine,
    platform_named_in,
    read_platforms,
)
from builder.verify.bench.processor import read_processor
from helpers import write_recipe

NO_OPS = Selection((), {}, xnnpack=False)

# Every tool has a different name for this machine, so a name that is taken from the wrong key
# shows.
NEW_MACHINE = {
    "system": "linux",
    "arch": "toy",
    "aliases": ["plaything"],
    "processor": "toy_cpu",
    "elf_machine": "EM_TOY",
    "triple": "toy64-linux-gnu",
    "flags": ["-mtoy"],
    "upstream_cpu": "toy_tf",
    "linux": {
        "machine": "toy64le",
        "engine_arch": "toygo",
        "debian_arch": "toyel",
        "conda_subdir": "linux-toy64",
        "conda_triple": "toy64-conda-linux-gnu",
        "loader": "ld-toy.so.1",
        "emulator": "qemu-toy",
        "features_field": "isa",
    },
}
AARCH64 = read_config("platforms.yaml")[0]
VARIANT = AARCH64 | {"arch": "aarch64-dotprod", "aliases": [], "flags": ["-march=armv8.2-a"]}


@pytest.fixture
def add_row(monkeypatch):
    def add(row):
        (platform,) = read_platforms([row]).values()
        monkeypatch.setitem(PLATFORMS, platform.name, platform)
        return platform

    return add


def bazel_table():
    """The generated file is simple enough to be read as Python."""
    names = {"struct": SimpleNamespace}
    exec(workspace_files(NO_OPS)["platforms/table.bzl"], names)
    return {row.name: vars(row) for row in names["PLATFORMS"]}


def test_a_new_row_reaches_the_recipe(cli, add_row):
    recipe = write_recipe(artifacts="c_library: {archs: plaything}")
    assert cli("plan", recipe).code == 2
    add_row(NEW_MACHINE)
    planned = cli("plan", recipe)
    assert planned.code == 0
    assert "linux-toy" in planned.out


@pytest.mark.parametrize(
    ("artifacts", "cause"),
    [
        ("wheel: {archs: [aarch64, aarch64-dotprod]}", "would share a name"),
        ("jar: {archs: aarch64-dotprod}", "only as aarch64"),
    ],
)
def test_a_variant_is_refused_where_nothing_could_name_it(cli, add_row, artifacts, cause):
    add_row(VARIANT)
    refused = cli("plan", write_recipe(artifacts=artifacts))
    assert refused.code == 2
    assert cause in refused.err


def test_a_new_row_reaches_bazel(add_row):
    platform = add_row(NEW_MACHINE)
    assert list(bazel_table()) == list(PLATFORMS)
    row = bazel_table()["linux-toy"]
    assert (row["processor"], row["upstream_cpu"], row["machine"]) == (
        "toy_cpu",
        "toy_tf",
        "toy64le",
    )
    assert (row["triple"], row["flags"]) == ("toy64-linux-gnu", ["-mtoy"])
    assert "--target=toy64-conda-linux-gnu" in row["root"].target_flags
    assert row["root"].parts == ["sysroot-toy64le"]
    (invocation,) = slim_job(NO_OPS, [Binary(platform, "c")]).invocations
    assert "--platforms=//platforms:linux-toy" in invocation.arguments


def test_a_new_machine_reaches_the_image(add_row):
    tag = toolchain_tag("x86_64")
    platform = add_row(NEW_MACHINE)
    parts = {part.name: part for part in python_parts(platform, "x86_64", "3.12", glibc=39)}
    assert parts["sysroot-toy64le"].conda[0].subdir == "linux-toy64"
    assert parts["python3.12-toy64le"].conda[0].subdir == "linux-toy64"
    assert parts["qemu-toy"].debian[0].arch == "amd64"
    assert parts["debian-libraries-toy64le"].debian[0].arch == "toyel"
    # The image gains these when a recipe asks for them, and is not built again.
    assert toolchain_tag.__wrapped__("x86_64") == tag


def test_a_new_machine_reaches_the_proof_and_the_benchmark(add_row):
    platform = add_row(NEW_MACHINE)
    assert "--target=toy64-conda-linux-gnu" in linux_compiler(platform)
    assert on_target(Target(platform, "x86_64"), glibc=17)[:2] == [
        "qemu-toy",
        "/opt/targets/sysroots/toy64-conda-linux-gnu/sysroot/lib64/ld-toy.so.1",
    ]
    assert on_target(Target(platform, "x86_64"), glibc=39)[:2] == [
        "qemu-toy",
        "/opt/foreign-jvm/toyel/usr/lib/toy64-linux-gnu/ld-toy.so.1",
    ]
    native = on_target(Target(platform, machine_of_engine("toygo")), glibc=39)
    assert native[0] == "/usr/lib/toy64-linux-gnu/ld-toy.so.1"
    assert read_processor("board", "toy64le\n4\nnone\nisa\t: fma\n").features == ("fma",)


def test_a_variant_needs_no_new_part(add_row):
    variant = add_row(VARIANT)
    plain = PLATFORMS["linux-aarch64"]
    assert parts_to_run(Target(variant, "x86_64")) == parts_to_run(Target(plain, "x86_64"))


@pytest.mark.parametrize(
    ("path", "system", "expected"),
    [
        ("lib-x86_64.so", "android", "android-x86_64"),
        ("lib-x86-64.so", "android", "android-x86_64"),
        ("x86/lib.so", "android", "android-x86"),
        ("ARM64-v8a/lib.so", "android", "android-arm64-v8a"),
        ("c-linux-aarch64.tar.gz", "linux", "linux-aarch64"),
        ("c-linux-aarch64-dotprod.tar.gz", "linux", "linux-aarch64-dotprod"),
        ("linux64/lib.so", "linux", None),
    ],
)
def test_a_path_means_the_longest_name_in_it(add_row, path, system, expected):
    add_row(VARIANT)
    assert platform_named_in(path, system) == PLATFORMS.get(expected)


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([NEW_MACHINE, NEW_MACHINE], "two rows for linux-toy"),
        ([NEW_MACHINE | {"linux": None}], "needs `linux`"),
        ([NEW_MACHINE | {"system": "android"}], "needs `upstream_config`"),
        ([NEW_MACHINE | {"alias": ["misspelt"]}], "alias"),
    ],
)
def test_a_faulty_row_is_refused(rows, complaint):
    with pytest.raises(ValueError, match=complaint):
        read_platforms(rows)


def test_every_platform_has_a_row_for_its_processor():
    text = (NATIVE / "slim/platforms/processors.bzl").read_text()
    processors = set(re.findall(r'"(\w+)": _processor\(', text))
    assert {platform.processor for platform in PLATFORMS.values()} <= processors


def test_only_an_extension_module_has_a_python():
    platform = PLATFORMS["linux-aarch64"]
    assert Binary(platform, python_interface("3.11")).python == "3.11"
    assert Binary(platform, "jni").python is None
