"""The part that compiles the Python extension, and what the parts of every Python share."""

from collections.abc import Sequence

from builder.guest.parts.messages import CondaPackages, Part, Placement, PypiWheels
from builder.toolchain import image_paths
from builder.toolchain.pins import oldest_python, pins
from builder.toolchain.platforms import PLATFORMS, Platform

HEADERS_PLATFORM = PLATFORMS["linux-x86_64"]
"""The headers of the stable ABI serve every platform. They come from this one's packages."""

UNUSED_NUMPY_FILES = (
    "*/tests",
    "*.pyi",
    "numpy/distutils",
    "numpy/f2py",
    "numpy/random/_examples",
)
_NUMPY_WHEEL_FAMILIES = {
    "linux": ("manylinux2014", "manylinux_2_27", "manylinux_2_28"),
    "musl": ("musllinux_1_2",),
}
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
    numpy = numpy_wheel(python.numpy[-1], series, HEADERS_PLATFORM, placement)
    return Part("python-headers", conda=(interpreter,), pypi=(numpy,))


def numpy_wheel(version: str, series: str, platform: Platform, placement: Placement) -> PypiWheels:
    machine, families = platform.linux_machine.machine, _NUMPY_WHEEL_FAMILIES[platform.system]
    platforms = (f"--platform={family}_{machine}" for family in families)
    return PypiWheels((f"numpy=={version}",), placement, (f"--python-version={series}", *platforms))


def first_import(python: Sequence[str], packages: str) -> tuple[str, ...]:
    """This command shows that a Python works, and leaves bytecode that is slow to make in qemu."""
    return ("env", f"PYTHONPATH={packages}", *python, "-c", f"import {_MODULES_OF_A_PROOF}")
