"""The wheels that we write, and the manylinux tags that they get."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from builder.artifacts.wheel.writer import wheel_bytes
from builder.verify.audit.elf import read_elf
from builder.verify.audit.manylinux import oldest_glibc, parse_platform_tag
from fake_artifacts import linux_library, write_files
from helpers import write_recipe
from port_models import passing_model
from stages import binaries_of, packages_of, prepared

pytestmark = pytest.mark.usefixtures("project")

FILENAME = "sample-1-cp311-cp311-linux_aarch64.whl"
MEMBERS = {"sample/b.py": b"", "sample/a.so": b""}
HASH_OF_NOTHING = "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU"


def test_a_wheel_keeps_its_order_and_ends_with_its_record():
    with zipfile.ZipFile(io.BytesIO(wheel_bytes(FILENAME, MEMBERS))) as wheel:
        modes = [(member.filename, member.external_attr >> 16) for member in wheel.infolist()]
        record = wheel.read("sample-1.dist-info/RECORD").decode()
    assert modes == [
        ("sample/b.py", 0o100644),
        ("sample/a.so", 0o100755),
        ("sample-1.dist-info/RECORD", 0o100644),
    ]
    assert record.splitlines() == [
        f"sample/b.py,{HASH_OF_NOTHING},0",
        f"sample/a.so,{HASH_OF_NOTHING},0",
        "sample-1.dist-info/RECORD,,",
    ]


def test_a_wheel_does_not_depend_on_when_it_is_written(monkeypatch):
    now = wheel_bytes(FILENAME, MEMBERS)
    # The `wheel` library takes this variable for the time.
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000000000")
    assert wheel_bytes(FILENAME, MEMBERS) == now


def test_our_wheel_is_tagged_by_what_it_imports():
    build = prepared(write_recipe())
    (binary,) = binaries_of(build, "wheel")
    write_files("built", {binary.path: linux_library("expf@GLIBC_2.27"), binary.symbols: b""})
    (wheel,) = packages_of(build, "wheel", "built")
    assert wheel.name.endswith("-cp311-cp311-manylinux_2_27_aarch64.whl")


@pytest.mark.parametrize(
    ("version", "glibc"),
    [
        ("GLIBC_2.2.5", 17),
        ("GLIBC_2.18", 24),
        ("GLIBC_2.28", 28),
        ("GLIBC_2.29", 31),
        ("GLIBC_2.38", 38),
        ("GLIBC_2.99", 99),
        ("GLIBC_PRIVATE", 17),
        ("GLIBCXX_3.4", 17),
        ("GLIBCXX_3.4.19", 17),
        ("GLIBCXX_3.4.20", 24),
        ("GLIBCXX_3.4.23", 27),
        ("GLIBCXX_3.4.29", 34),
        ("GLIBCXX_3.4.31", 39),
    ],
)
def test_the_oldest_system_that_has_a_symbol_version(version, glibc):
    assert oldest_glibc([read_elf(linux_library(f"symbol@{version}"))]) == glibc


@pytest.mark.parametrize(
    ("tag", "glibc", "arch"),
    [
        ("manylinux_2_27_aarch64", 27, "aarch64"),
        ("manylinux2014_x86_64", 17, "x86_64"),
        ("manylinux2010_x86_64", 12, "x86_64"),
        ("manylinux1_i686", 5, "i686"),
        ("linux_armv7l", None, "armv7l"),
    ],
)
def test_what_a_platform_tag_promises(tag, glibc, arch):
    assert parse_platform_tag(tag) == (glibc, arch)


def modules_imported_by(*arguments):
    script = "import sys; from builder.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    return printed.splitlines()[-1].split()


def test_plan_imports_neither_wheel_library():
    modules = modules_imported_by("plan", write_recipe())
    assert "builder.artifacts.wheel.options" in modules
    assert not {"auditwheel", "wheel"} & set(modules)


def test_verify_imports_none_of_auditwheels_code_for_linux():
    Path("libruntime.so").write_bytes(linux_library())
    modules = modules_imported_by("verify", "libruntime.so")
    assert [name for name in modules if name.startswith("auditwheel")] == ["auditwheel"]


@pytest.mark.parametrize(("port_type", "more"), [("float16", []), ("bfloat16", ["ml-dtypes"])])
def test_a_wheel_requires_ml_dtypes_only_for_a_bfloat16_port(port_type, more):
    build = prepared(write_recipe(models=f"[chime.tflite, {passing_model(port_type)}]"))
    (binary,) = binaries_of(build, "wheel")
    write_files("built", {binary.path: linux_library(), binary.symbols: b""})
    (wheel,) = packages_of(build, "wheel", "built")
    assert [package.name for package in wheel.requires] == ["python", "numpy", *more]


def test_the_upstream_workspace_cannot_make_an_ai_edge_litert_wheel(cli):
    wheel = "wheel: {package: ai_edge_litert}"
    result = cli("plan", write_recipe("source: {workspace: upstream}", artifacts=wheel))
    assert result.code == 2
    assert "promises today's ops" in result.err


def test_a_short_name_for_the_package_leads_to_the_whole_one(cli):
    result = cli("plan", write_recipe(artifacts="wheel: {package: litert}"))
    assert "Did you mean ai_edge_litert?" in result.err
