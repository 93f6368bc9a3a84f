"""`verify` is right about wheels from PyPI, and another tool agrees with each verdict.

pip downloads about 300 MB, once: the wheels are kept in pytest's cache. No engine is needed.
"""

import io
import json
import subprocess
import sys
import zipfile
from typing import NamedTuple

import pytest
from elftools.elf.elffile import ELFFile

from builder.verify.audit.manylinux import parse_platform_tag
from builder.workflows.verify import verify_artifact

TAG = "manylinux tag"
LIBRARIES = "system libraries"
SYMBOLS = "undefined symbols"


class RealWheel(NamedTuple):
    requirement: str
    platform: str
    python: str = "3.11"
    failed: tuple[str, ...] = ()
    warned: tuple[str, ...] = ()

    def __str__(self):
        return f"{self.requirement}-{self.platform}"


FOR_LINUX = [
    RealWheel("tflite-runtime==2.13.0", "manylinux2014_aarch64", "3.10", failed=(TAG,)),
    RealWheel("tflite-runtime==2.14.0", "manylinux2014_x86_64", failed=(TAG,)),
    RealWheel("tflite-runtime==2.14.0", "manylinux_2_34_aarch64"),
    RealWheel("tflite-runtime==2.14.0", "manylinux_2_34_armv7l"),
    RealWheel("tflite-runtime-nightly==2.20.0.dev20250409", "manylinux_2_34_aarch64"),
    RealWheel("ai-edge-litert==1.0.1", "manylinux_2_17_x86_64", failed=(TAG,)),
    RealWheel("ai-edge-litert==1.2.0", "manylinux_2_17_aarch64", failed=(TAG,)),
    RealWheel("ai-edge-litert==2.3.0", "manylinux_2_27_aarch64", failed=(TAG,)),
    RealWheel("ai-edge-litert==2.3.0", "manylinux_2_27_x86_64", warned=(LIBRARIES, SYMBOLS)),
    RealWheel("pymicro-wakeword==2.5.0", "manylinux_2_35_aarch64"),
    RealWheel("pymicro-wakeword==2.5.0", "manylinux_2_35_armv7l"),
    RealWheel("pymicro-wakeword==2.5.0", "manylinux_2_35_x86_64"),
    RealWheel("pyopen-wakeword==1.1.0", "manylinux_2_35_aarch64"),
    RealWheel("pyopen-wakeword==1.1.0", "manylinux_2_35_x86_64"),
    RealWheel("tflite-support==0.4.4", "manylinux2014_x86_64", failed=(LIBRARIES,)),
    RealWheel("tflite-support==0.4.4", "manylinux2014_armv7l", "3.9", (TAG, LIBRARIES), (SYMBOLS,)),
    RealWheel("mediapipe==0.10.9", "manylinux2014_x86_64"),
    RealWheel("mediapipe==1.5.0", "manylinux_2_28_x86_64", failed=(LIBRARIES,)),
    RealWheel("larq-compute-engine==0.16.0", "manylinux2014_x86_64"),
    RealWheel("deepspeech-tflite==0.9.3", "manylinux1_x86_64", "3.9", failed=(TAG,)),
    RealWheel("stt==1.4.0", "manylinux_2_24_x86_64", "3.10", failed=(LIBRARIES,)),
    RealWheel("tflite-micro==0.dev20261023182759", "manylinux_2_28_x86_64", warned=(SYMBOLS,)),
]
# auditwheel refuses to read this one, because its extension is in the folder for pure Python.
IN_PURELIB = RealWheel("tflite-runtime==2.7.0", "manylinux2014_aarch64", "3.9", failed=(TAG,))
FOR_OTHER_SYSTEMS = [
    RealWheel("ai-edge-litert==1.2.0", "macosx_12_0_arm64"),
    RealWheel("ai-edge-litert==2.3.0", "win_amd64"),
    RealWheel("pymicro-wakeword==2.5.0", "win_amd64"),
    RealWheel("pyopen-wakeword==1.1.0", "macosx_15_0_universal2"),
]


@pytest.fixture
def path(wheel, cache):
    folder = cache.mkdir(f"wheel-{wheel}")
    if not any(folder.glob("*.whl")):
        target = [f"--platform={wheel.platform}", f"--python-version={wheel.python}"]
        download = ["pip", "download", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
        subprocess.run([sys.executable, "-m", *download, *target, wheel.requirement], check=True)
    (downloaded,) = folder.glob("*.whl")
    return downloaded


def verified(path):
    return verify_artifact(path, [], own_ndk=None, accept_android_licenses=False)


def checks_with(status, verification):
    return tuple(check.name for check in verification.checks if check.status == status)


def libraries_in(path):
    with zipfile.ZipFile(path) as archive:
        suffixes = (".so", ".dylib", ".dll", ".pyd")
        return [archive.read(name) for name in archive.namelist() if name.endswith(suffixes)]


@pytest.mark.parametrize("wheel", [*FOR_LINUX, IN_PURELIB], ids=str)
def test_the_verdict_on_a_wheel_for_linux(wheel, path):
    verification = verified(path)
    assert checks_with("failed", verification) == wheel.failed
    assert checks_with("warning", verification) == wheel.warned
    assert "runtime" in checks_with("passed", verification)


@pytest.mark.skipif(sys.platform != "linux", reason="auditwheel runs only on Linux")
@pytest.mark.parametrize("wheel", FOR_LINUX, ids=str)
def test_auditwheel_agrees(wheel, path, tmp_path):
    # With an empty folder to search, the host's own libraries cannot sway the answer.
    show = ["auditwheel", "show", "--json", f"--ldpaths={tmp_path}", path]
    theirs = json.loads(subprocess.check_output([sys.executable, "-m", *show]))
    ours = {check.name: check for check in verified(path).checks}

    needed = parse_platform_tag(theirs["sym_tag"]).glibc
    assert (ours[TAG].status == "failed") == (needed > parse_platform_tag(wheel.platform).glibc)
    # auditwheel does not tell a plug-in from the rest, so what we warn of counts here too.
    assert (ours[LIBRARIES].status != "passed") == bool(theirs["external_libs"])


@pytest.mark.parametrize("wheel", [IN_PURELIB], ids=str)
def test_pyelftools_finds_the_glibc_that_the_tag_does_not_promise(wheel, path):
    (library,) = libraries_in(path)
    section = ELFFile(io.BytesIO(library)).get_section_by_name(".gnu.version_r")
    assert "GLIBC_2.27" in {each.name for _, needs in section.iter_versions() for each in needs}


@pytest.mark.parametrize("wheel", FOR_OTHER_SYSTEMS, ids=str)
def test_a_wheel_for_another_system_is_not_checked(wheel, path):
    verification = verified(path)
    assert verification.verdict == "not checked"
    assert checks_with("passed", verification) == ("wheel contents", "wheel tags")
    magic = b"MZ" if wheel.platform.startswith("win") else b"\xcf\xfa\xed\xfe"
    assert {library[: len(magic)] for library in libraries_in(path)} == {magic}
