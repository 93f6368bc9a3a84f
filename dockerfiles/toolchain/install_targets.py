"""Installs what stands in for each Linux target: install_targets.py PINS.json ROOT.

ROOT/sysroots                              glibc and libstdc++ to compile against
ROOT/ARCH/pythonX.Y                        an interpreter, with its headers
ROOT/ARCH/pythonX.Y/numpy-VERSION          one folder per NumPy to prove wheels with
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import conda_forge

# Dependencies of Python that no proof imports, or that the sysroots already hold.
UNUSED = (
    *("icu", "libsqlite", "tk", "ncurses", "readline", "tzdata", "zstd", "ca-certificates"),
    *("libstdcxx", "libgcc", "libgomp"),
    *("ld_impl_linux-64", "ld_impl_linux-aarch64", "pip", "setuptools", "wheel", "packaging"),
)


def install_sysroots(pins: dict[str, Any], prefix: Path) -> None:
    specs = [
        spec
        for subdir in conda_forge.SUBDIRS.values()
        for spec in (
            f"sysroot_{subdir}={pins['glibc']}",
            f"libgcc-devel_{subdir}={pins['gcc']}",
            f"libstdcxx-devel_{subdir}={pins['gcc']}",
        )
    ]
    conda_forge.install(specs, prefix, published_before=pins["published_before"])
    builds = sorted(record.stem for record in prefix.glob("conda-meta/*.json"))
    (prefix / "identity").write_text("\n".join(builds) + "\n")
    conda_forge.prune(
        prefix, "share/zoneinfo", "*/sysroot/usr/share", "*/sysroot/usr/lib64/locale",
        "*/sysroot/usr/lib64/gconv", "lib/gcc/*/*/libstdc++?*.a",
    )  # fmt: skip


def install_python(pins: dict[str, Any], series: str, arch: str, root: Path) -> None:
    python = pins["pythons"][series]
    prefix = root / arch / f"python{series}"
    conda_forge.install(
        [f"python={python['version']}"],
        prefix,
        published_before=pins["published_before"],
        arch=arch,
        glibc=pins["glibc"],
        without=UNUSED,
    )
    platforms = ("manylinux2014", "manylinux_2_27", "manylinux_2_28")
    for version in python["numpy"]:
        subprocess.run(
            [
                *("pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"),
                *(f"--platform={platform}_{arch}" for platform in platforms),
                f"--python-version={series}",
                f"--target={prefix}/numpy-{version}",
                f"numpy=={version}",
            ],
            check=True,
        )
    conda_forge.prune(
        prefix, "share", "conda-meta", "include/openssl", "lib/*.a", "lib/libpython*",
        "lib/python3.*/config-*", "lib/python3.*/ensurepip", "lib/python3.*/idlelib",
        "lib/python3.*/lib2to3", "lib/python3.*/test", "lib/python3.*/tkinter",
        "lib/python3.*/**/__pycache__", "numpy-*/**/tests", "numpy-*/numpy/distutils",
        "numpy-*/numpy/f2py",
    )  # fmt: skip
    # Bytecode is the same on every machine, and slow to make under qemu.
    native = root / conda_forge.HOST_ARCH / f"python{series}/bin/python{series}"
    subprocess.run(
        [native, "-m", "compileall", "-qf", "-j0", "--invalidation-mode=unchecked-hash", prefix],
        check=True,
    )


def main(pins_file: Path, root: Path) -> None:
    pins = json.loads(pins_file.read_text())
    install_sysroots(pins, root / "sysroots")
    for arch in sorted(conda_forge.SUBDIRS, key=lambda arch: arch != conda_forge.HOST_ARCH):
        for series in pins["pythons"]:
            install_python(pins, series, arch, root)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
