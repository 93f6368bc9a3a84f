"""The parts that compile the Python extension, and the Pythons that prove a wheel."""

from builder.guest.parts.messages import CondaPackages, Part, Placement, PypiWheels
from builder.toolchain import image_paths
from builder.toolchain.linux_targets import numpy_folder, python_on_target, python_prefix
from builder.toolchain.parts.linux import parts_to_run
from builder.toolchain.pins import oldest_python, pins
from builder.toolchain.platforms import PLATFORMS, Platform

HEADERS_PLATFORM = PLATFORMS["linux-x86_64"]
"""The headers of the stable ABI serve every platform. They come from this one's packages."""

# Python depends on these, but no proof imports them or the sysroots already hold them.
_UNUSED_PACKAGES = (
    *("icu", "libsqlite", "tk", "ncurses", "readline", "tzdata", "zstd", "ca-certificates"),
    *("libstdcxx", "libgcc", "libgomp"),
    *("pip", "setuptools", "wheel", "packaging"),
)
_UNUSED_PYTHON_FILES = (
    *("share", "include/openssl", "lib/*.a", "lib/libpython*", "*/__pycache__"),
    *("lib/python3.*/config-*", "lib/python3.*/ensurepip", "lib/python3.*/idlelib"),
    *("lib/python3.*/lib2to3", "lib/python3.*/test", "lib/python3.*/tkinter"),
)
_UNUSED_NUMPY_FILES = (
    "*/tests",
    "*.pyi",
    "numpy/distutils",
    "numpy/f2py",
    "numpy/random/_examples",
)
_NUMPY_WHEEL_FAMILIES = ("manylinux2014", "manylinux_2_27", "manylinux_2_28")
# A proof imports these, whether itself or through the wheel's modules.
_MODULES_OF_A_PROOF = "ctypes, dataclasses, numpy, pathlib, platform, runpy, struct, traceback"


def stable_abi_headers() -> Part:
    """An extension that is compiled against NumPy 2's headers also loads under NumPy 1."""
    targets, series = pins().targets, oldest_python()
    python = targets.pythons[series]
    folder = image_paths.STABLE_ABI_HEADERS
    interpreter = CondaPackages(
        (f"python={python.version}",),
        HEADERS_PLATFORM.linux_machine.conda_subdir,
        targets.published_before,
        Placement(f"{folder}/python", keep=(f"include/python{series}",)),
        only=("python",),
    )
    placement = Placement(f"{folder}/numpy", keep=("numpy/_core/include",))
    numpy = _numpy(python.numpy[-1], series, HEADERS_PLATFORM, placement)
    return Part("python-headers", conda=(interpreter,), pypi=(numpy,))


def python_parts(
    platform: Platform, engine_arch: str, series: str, *, glibc: int = 0
) -> list[Part]:
    """List all that it takes to start this Python, with each of its NumPys."""
    targets, machine = pins().targets, platform.linux_machine
    python = targets.pythons[series]
    interpreter = CondaPackages(
        (f"python={python.version}",),
        machine.conda_subdir,
        targets.published_before,
        Placement(python_prefix(platform, series), drop=_UNUSED_PYTHON_FILES),
        without=(*_UNUSED_PACKAGES, f"ld_impl_{machine.conda_subdir}"),
    )
    folders = {numpy: numpy_folder(platform, series, numpy) for numpy in python.numpy}
    numpys = tuple(
        _numpy(numpy, series, platform, Placement(folder, drop=_UNUSED_NUMPY_FILES))
        for numpy, folder in folders.items()
    )
    # These show that it works, and leave the bytecode that is slow to make under qemu.
    start = python_on_target(platform, engine_arch, series, glibc=0)
    first_imports = tuple(
        ("env", f"PYTHONPATH={folder}", *start, "-c", f"import {_MODULES_OF_A_PROOF}")
        for folder in folders.values()
    )
    name = f"python{series}-{machine.machine}"
    part = Part(name, conda=(interpreter,), pypi=numpys, finish=first_imports)
    return [part, *parts_to_run(platform, engine_arch, glibc=glibc)]


def _numpy(version: str, series: str, platform: Platform, placement: Placement) -> PypiWheels:
    machine = platform.linux_machine.machine
    platforms = (f"--platform={family}_{machine}" for family in _NUMPY_WHEEL_FAMILIES)
    return PypiWheels((f"numpy=={version}",), placement, (f"--python-version={series}", *platforms))
