"""Root file systems as Debian, Yocto and Buildroot lay them out. Their files here are empty."""

import io
import json
import os
import tarfile
from pathlib import Path

import pytest

from builder.prepare.sysroot_files import sysroot_archives, sysroot_stamp
from builder.toolchain.linux_targets import root_of
from builder.workflows.plan import plan_recipe
from helpers import write_recipe

pytestmark = pytest.mark.usefixtures("project")

TOP = "work/sysroots/linux-aarch64/sysroot"
DEBIAN = """
lib -> usr/lib
usr/lib/ld-linux-aarch64.so.1 -> aarch64-linux-gnu/ld-linux-aarch64.so.1
usr/lib/aarch64-linux-gnu/ld-linux-aarch64.so.1
usr/lib/aarch64-linux-gnu/crti.o
usr/lib/aarch64-linux-gnu/libm.so -> /lib/aarch64-linux-gnu/libm.so.6
usr/lib/aarch64-linux-gnu/libm.so.6
usr/lib/aarch64-linux-gnu/libQt6Core.so.6
usr/lib/gcc/aarch64-linux-gnu/9/crtbeginS.o
usr/lib/gcc/aarch64-linux-gnu/12/crtbeginS.o
usr/include/stdio.h
usr/include/c++/12/vector
usr/include/aarch64-linux-gnu/c++/12/bits/c++config.h
usr/bin/python3 -> /etc/alternatives/python3
etc/alternatives/python3 -> /usr/bin/python3.11
usr/bin/python3.11
usr/lib/python3.11/os.py
usr/lib/python3/dist-packages/numpy/__init__.py
usr/lib/python3/dist-packages/numpy-1.24.2.egg-info/PKG-INFO
etc/shadow
"""
YOCTO = """
lib/ld-linux-aarch64.so.1
usr/lib/crti.o
usr/lib/aarch64-poky-linux/13.3.0/crtbeginS.o
usr/include/stdio.h
usr/include/c++/13.3.0/vector
usr/include/c++/13.3.0/aarch64-poky-linux/bits/c++config.h
usr/bin/python3.12
usr/lib/python3.12/os.py
usr/lib/python3.12/site-packages/numpy/__init__.py
"""
BUILDROOT = """
aarch64-buildroot-linux-gnu/sysroot/lib/ld-linux-aarch64.so.1
aarch64-buildroot-linux-gnu/sysroot/usr/lib/crti.o
aarch64-buildroot-linux-gnu/sysroot/usr/include/stdio.h
aarch64-buildroot-linux-gnu/include/c++/13.3.0/vector
aarch64-buildroot-linux-gnu/include/c++/13.3.0/aarch64-buildroot-linux-gnu/bits/c++config.h
lib/gcc/aarch64-buildroot-linux-gnu/13.3.0/crtbeginS.o
"""


def make_root(layout, without="nothing"):
    for line in layout.strip().splitlines():
        name, _, target = line.partition(" -> ")
        if without not in name:
            path = Path("my sdk", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target) if target else path.touch()


def recipe_for(artifacts="wheel", folder="my sdk"):
    return write_recipe(f"sysroot: {folder}", artifacts=artifacts)


def platform_in(recipe):
    (options,) = plan_recipe(recipe).artifacts.values()
    return options.archs[0]


def packed(platform):
    (content,) = sysroot_archives([platform]).values()
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {member.name: member for member in archive}


@pytest.mark.parametrize(
    ("layout", "folder"),
    [
        (DEBIAN, "my sdk"),
        (YOCTO, "my sdk"),
        (BUILDROOT, "my sdk/aarch64-buildroot-linux-gnu/sysroot"),
    ],
    ids=["Debian", "Yocto", "Buildroot"],
)
def test_the_compiler_is_sent_what_its_flags_name(layout, folder):
    make_root(layout)
    platform = platform_in(recipe_for("c_library", folder))
    flags, files = root_of(platform).flags(), packed(platform)
    common, own = (flag.removeprefix("-isystem/") for flag in flags.cpp_compile[1:])
    assert f"{common}/vector" in files
    assert f"{own}/bits/c++config.h" in files
    assert f"{flags.link[0].removeprefix('-B/')}/crtbeginS.o" in files
    assert "/9" not in flags.link[0]


def test_an_absolute_link_stays_inside_the_root():
    make_root(DEBIAN)
    files = packed(platform_in(recipe_for()))
    assert files[f"{TOP}/usr/lib/aarch64-linux-gnu/libm.so"].linkname == "libm.so.6"
    assert files[f"{TOP}/lib"].linkname == "usr/lib"
    assert files[f"{TOP}/usr/bin/python3.11"].isfile()


def test_nothing_else_leaves_the_users_machine():
    make_root(DEBIAN)
    Path("secret.h").write_text("outside the root")
    Path("my sdk/usr/include/escape.h").symlink_to("../../../secret.h")
    files = packed(platform_in(recipe_for()))
    assert not [name for name in files if "Qt" in name or "shadow" in name or "secret" in name]
    assert not any(member.size for member in files.values())


@pytest.mark.parametrize(("layout", "python"), [(DEBIAN, "3.11"), (YOCTO, "3.12")])
def test_the_wheel_is_for_the_roots_python(cli, layout, python):
    make_root(layout)
    (wheel,) = json.loads(cli("plan", recipe_for(), "--json").out)["artifacts"]
    assert wheel["python"] == [python]
    assert Path(wheel["sysroots"]["linux-aarch64"]).name == "my sdk"


def test_one_root_goes_only_to_its_own_platform():
    make_root(DEBIAN)
    archs = (
        plan_recipe(recipe_for("c_library: {archs: [x86_64, aarch64]}"))
        .artifacts["c_library"]
        .archs
    )
    assert [platform.sysroot is not None for platform in archs] == [False, True]


def test_a_changed_header_makes_the_build_out_of_date():
    make_root(DEBIAN)
    sysroot = platform_in(recipe_for()).sysroot
    before = sysroot_stamp(sysroot)
    Path("my sdk/etc/shadow").write_text("no build reads this")
    assert sysroot_stamp(sysroot) == before
    os.utime("my sdk/usr/include/stdio.h", (1, 1))
    assert sysroot_stamp(sysroot) != before


@pytest.mark.parametrize(
    ("without", "artifacts", "message"),
    [
        ("nothing", "wheel: {archs: armv7l}", "is a root for aarch64, not armv7l"),
        ("ld-linux", "wheel", "it has no lib/ld-linux-aarch64.so.1"),
        ("stdio.h", "wheel", "libc6-dev"),
        ("vector", "wheel", "lacks C++ headers"),
        ("crtbeginS", "wheel", "lacks GCC's libgcc"),
        ("python3.11", "wheel", "has no Python 3"),
        ("numpy", "wheel", "has no NumPy"),
        ("nothing", "c_library: {link: static}", "has no libstdc++.a"),
        ("nothing", "wheel: {python: 3.13}", "has Python 3.11"),
        ("nothing", "jar", "cannot be built against a sysroot"),
    ],
)
def test_a_root_that_will_not_do_is_refused_by_the_plan(cli, without, artifacts, message):
    make_root(DEBIAN, without)
    refused = cli("plan", recipe_for(artifacts))
    assert refused.code == 2
    assert message in refused.err


def test_an_old_python_is_refused_only_for_a_wheel(cli):
    make_root(DEBIAN.replace("3.11", "3.9"))
    assert "has Python 3.9" in cli("plan", recipe_for()).err
    assert cli("plan", recipe_for("c_library")).code == 0


def test_a_loop_of_links_is_refused(cli):
    make_root("lib -> usr/lib\nusr/lib -> /lib")
    refused = cli("plan", recipe_for())
    assert refused.code == 2
    assert "loop of links" in refused.err


def test_a_root_that_is_too_large_is_refused_before_the_engine_is_asked(cli):
    make_root(DEBIAN)
    os.truncate("my sdk/usr/include/stdio.h", 3 * 2**30)
    refused = cli("build", recipe_for())
    assert refused.code == 2
    assert "2 GiB" in refused.err
