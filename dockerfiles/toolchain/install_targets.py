"""Installs what stands in for each Linux machine: install_targets.py PINS.json MACHINES.json ROOT.

ROOT/sysroots                              glibc and libstdc++ to compile against
ROOT/MACHINE/pythonX.Y                     an interpreter, with its headers
ROOT/MACHINE/pythonX.Y/numpy-VERSION       one folder per NumPy to prove wheels with
"""

import json
import platform
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import conda_forge

# Python depends on these, but no proof imports them or the sysroots already hold them.
UNUSED_PACKAGES = (
    *("icu", "libsqlite", "tk", "ncurses", "readline", "tzdata", "zstd", "ca-certificates"),
    *("libstdcxx", "libgcc", "libgomp"),
    *("pip", "setuptools", "wheel", "packaging"),
)
UNUSED_SYSROOT_FILES = (
    "share/zoneinfo",
    "*/sysroot/usr/share",
    "*/sysroot/usr/lib64/locale",
    "*/sysroot/usr/lib64/gconv",
    "lib/gcc/*/*/libstdc++?*.a",
)
UNUSED_PYTHON_FILES = (
    *("share", "conda-meta", "include/openssl", "lib/*.a", "lib/libpython*"),
    *("lib/python3.*/config-*", "lib/python3.*/ensurepip", "lib/python3.*/idlelib"),
    *("lib/python3.*/lib2to3", "lib/python3.*/test", "lib/python3.*/tkinter"),
    "lib/python3.*/**/__pycache__",
    *("numpy-*/**/tests", "numpy-*/numpy/distutils", "numpy-*/numpy/f2py"),
)
NUMPY_WHEEL_FAMILIES = ("manylinux2014", "manylinux_2_27", "manylinux_2_28")


@dataclass(frozen=True)
class PythonPin:
    version: str
    numpy: list[str]


@dataclass(frozen=True)
class Targets:
    published_before: str
    glibc: str
    gcc: str
    pythons: dict[str, PythonPin]  # The keys are series, such as 3.11.


@dataclass(frozen=True)
class Machine:
    name: str  # This is what `uname -m` prints.
    conda_subdir: str


def read_targets(pins_file: Path) -> Targets:
    fields = json.loads(pins_file.read_text())
    pythons = {series: PythonPin(**pin) for series, pin in fields.pop("pythons").items()}
    return Targets(**fields, pythons=pythons)


def install_sysroots(pins: Targets, machines: Iterable[Machine], prefix: Path) -> None:
    specs = []
    for machine in machines:
        specs += [
            f"sysroot_{machine.conda_subdir}={pins.glibc}",
            f"libgcc-devel_{machine.conda_subdir}={pins.gcc}",
            f"libstdcxx-devel_{machine.conda_subdir}={pins.gcc}",
        ]
    conda_forge.install(specs, prefix, published_before=pins.published_before)
    # The exact builds become part of the toolchain's identity, and so of Bazel's cache keys.
    builds = sorted(record.stem for record in prefix.glob("conda-meta/*.json"))
    (prefix / "identity").write_text("\n".join(builds) + "\n")
    conda_forge.prune(prefix, *UNUSED_SYSROOT_FILES)


def install_python(pins: Targets, series: str, machine: Machine, root: Path) -> None:
    python = pins.pythons[series]
    prefix = root / machine.name / f"python{series}"
    linker = f"ld_impl_{machine.conda_subdir}"
    conda_forge.install(
        [f"python={python.version}"],
        prefix,
        published_before=pins.published_before,
        subdir=machine.conda_subdir,
        glibc=pins.glibc,
        without=[*UNUSED_PACKAGES, linker],
    )
    for version in python.numpy:
        install_numpy(version, series, machine, prefix)
    conda_forge.prune(prefix, *UNUSED_PYTHON_FILES)

    # Bytecode is the same on every machine and slow to make under qemu, so the native Python
    # compiles it for all of them.
    native = root / platform.machine() / f"python{series}/bin/python{series}"
    subprocess.run(
        [native, "-m", "compileall", "-qf", "-j0", "--invalidation-mode=unchecked-hash", prefix],
        check=True,
    )


def install_numpy(version: str, series: str, machine: Machine, prefix: Path) -> None:
    subprocess.run(
        [
            *("pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"),
            *(f"--platform={family}_{machine.name}" for family in NUMPY_WHEEL_FAMILIES),
            f"--python-version={series}",
            f"--target={prefix}/numpy-{version}",
            f"numpy=={version}",
        ],
        check=True,
    )


def main(pins_file: Path, machines_file: Path, root: Path) -> None:
    pins = read_targets(pins_file)
    machines = [Machine(**fields) for fields in json.loads(machines_file.read_text())]
    install_sysroots(pins, machines, root / "sysroots")

    # This machine's Pythons come first, because they compile the bytecode of the others.
    machines.sort(key=lambda machine: machine.name != platform.machine())
    for machine in machines:
        for series in pins.pythons:
            install_python(pins, series, machine, root)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
