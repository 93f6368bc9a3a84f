"""Builds against a real root file system, which mmdebstrap makes of Debian bookworm for armhf."""

import subprocess
import zipfile

import pytest

from board_programs import artifact_path, places_proved
from helpers import build, run, write_recipe
from sboms import Sbom

pytestmark = pytest.mark.usefixtures("project")

PACKAGES = "python3,python3-numpy,libc6-dev,libstdc++-12-dev"
PROGRAM = """
import sys, tflite_runtime.interpreter as lite
interpreter = lite.Interpreter("person_int8.tflite")
interpreter.allocate_tensors()
interpreter.invoke()
print(sys.implementation.cache_tag, sys.implementation._multiarch)
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Only unpacking the packages needs no emulator in the kernel."""
    folder = tmp_path_factory.mktemp("debian") / "armhf root"
    options = ["--variant=extract", "--architectures=armhf", f"--include={PACKAGES}"]
    subprocess.run(["mmdebstrap", *options, "bookworm", folder], check=True)
    return folder


def test_a_wheel_runs_on_the_roots_python(root):
    recipe = write_recipe(
        f"sysroot: {root}\nruntime: {{cpu: raspberry-pi-2}}",
        models="person_int8.tflite",
        artifacts="{wheel: {archs: armv7l}, c_library: {archs: armv7l, link: static, cpp: true}}",
    )
    manifest = build(recipe)
    place = "armv7l in the sysroot under qemu's cortex-a7"
    languages = ("C", "C++", "Python 3.11, NumPy 1.24.2")
    assert places_proved(manifest) == {f"{language}, {place}" for language in languages}
    assert Sbom.in_folder(manifest["folder"]).composition_of(".whl") == "complete"
    assert not build(recipe)["rebuilt"]

    # This time nothing of the proof's is used: only the root itself, and this machine's qemu.
    wheel = artifact_path(manifest, "wheel")
    assert wheel.name.endswith("-cp311-cp311-linux_armv7l.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall()
    algebra = ":".join(f"{root}/usr/lib/arm-linux-gnueabihf/{name}" for name in ("blas", "lapack"))
    emulator = ["qemu-arm", "-L", root, "-E", f"LD_LIBRARY_PATH={algebra}"]
    output = subprocess.check_output(
        [*emulator, root / "usr/bin/python3", "-c", PROGRAM], text=True
    )
    assert output == "cpython-311 arm-linux-gnueabihf\n"


def test_a_root_for_armv7_is_refused_for_armv6(root):
    recipe = write_recipe(f"sysroot: {root}", artifacts="c_library: {archs: armv6l}")
    assert "is a root for armv7l, not armv6l" in run("plan", recipe, expect=2).stderr
