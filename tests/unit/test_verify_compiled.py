"""`verify` agrees with this machine's own loader about libraries that gcc has really linked."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from builder.artifacts.wheel.audit import audit_wheel

pytestmark = [
    pytest.mark.usefixtures("project"),
    pytest.mark.skipif(
        not shutil.which("gcc")
        or (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"),
        reason="needs gcc and glibc on x86_64",
    ),
]

MODULE = "int puts(const char *); int PyInit_m(void) { return puts(__FILE__); }"


def link(name, source, *flags):
    command = ["gcc", "-fPIC", "-o", name, "-xc", "-", *flags]
    subprocess.run(command, input=source.encode(), check=True)


def link_dependency(version):
    Path("versions").write_text(f"{version} {{ global: d; }};")
    link("libd.so", "int d(void) { return 1; }", "-shared", "-Wl,--version-script=versions")


def loads():
    command = [sys.executable, "-c", "import ctypes; ctypes.CDLL('./m.so')"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def audited(check_name):
    members = {f"p/{path.name}": path.read_bytes() for path in Path().glob("*.so")}
    checks = audit_wheel("p-1-cp311-cp311-manylinux_2_39_x86_64.whl", members)
    return next(check for check in checks if check.name == check_name)


@pytest.mark.parametrize(("bundled", "status"), [("V2", "passed"), ("V1", "failed")])
def test_a_bundled_dependency_must_have_the_version_that_was_linked(bundled, status):
    link_dependency("V2")
    source = "int d(void); int PyInit_m(void) { return d(); }"
    link("m.so", source, "-shared", "-L.", "-ld", "-Wl,-rpath,$ORIGIN")
    link_dependency(bundled)
    assert loads() == (status == "passed")
    assert audited("system libraries").status == status


@pytest.mark.parametrize(("flag", "status"), [("-shared", "passed"), ("-pie", "failed")])
def test_a_program_is_no_extension(flag, status):
    link("m.so", MODULE + "int main(void) { return 0; }", flag, "-rdynamic")
    assert loads() == (status == "passed")
    assert audited("system libraries").status == status


@pytest.mark.parametrize(("flag", "status"), [("-O2", "passed"), ("-Wl,-z,x86-64-v3", "warning")])
def test_a_need_for_a_newer_processor_is_warned_of(flag, status):
    link("m.so", MODULE, "-shared", flag)
    assert audited("manylinux tag").status == status
