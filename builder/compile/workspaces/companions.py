"""The files that ship with a binary just as they are: modules, headers and licences."""

from collections.abc import Sequence

from builder.compile.job import HEADERS, PYTHON_MODULES, Binary
from builder.toolchain import image_paths
from builder.toolchain.interfaces import C_API_HEADERS, cpp_api_headers
from builder.toolchain.linux_targets import root_of
from builder.toolchain.parts.from_source import math_folder, needs_math_part
from builder.toolchain.pins import pins

APACHE_LICENCE = "/usr/share/common-licenses/Apache-2.0"
_PYTHON_MODULES = ("interpreter.py", "metrics/metrics_interface.py", "metrics/metrics_portable.py")


def companion_files(
    binary: Binary, tree: str, headers: Sequence[str] | None = None, *, with_ruy: bool = False
) -> dict[str, str]:
    """Map the path at which each file comes back to its path in the container.

    `tree` is TensorFlow's root there. Only TensorFlow's own rules link ruy.
    """
    platform = binary.platform
    licences = _licences(binary, with_ruy)
    files = {f"{binary.licences}/{name}.txt": path for name, path in licences.items()}
    files[f"{binary.licences}/tensorflow.txt"] = f"{tree}/LICENSE"
    if binary.is_extension:
        for module in _PYTHON_MODULES:
            name = module.rpartition("/")[2]
            files[f"{PYTHON_MODULES}/{name}"] = f"{tree}/tensorflow/lite/python/{module}"
    else:
        for header in headers or C_API_HEADERS:
            if platform.is_android or "/nnapi/" not in header:
                files[f"{HEADERS}/{platform.kernel}/{header}"] = f"{tree}/{header}"
    if binary.has_cpp_api:
        folders = {"tensorflow": tree, "flatbuffers": f"{image_paths.SOURCES}/flatbuffers/include"}
        for source, names in cpp_api_headers().items():
            for header in names:
                files[f"{HEADERS}/{platform.kernel}/{header}"] = f"{folders[source]}/{header}"
    return files


def source_licences() -> dict[str, str]:
    """Where the image has each source's licence. The builds of ruy-MACHINE count as one, ruy."""
    return {
        name.partition("-")[0]: f"{image_paths.SOURCES}/{name}/{package.licence.file}"
        for name, package in pins().sources.packages.items()
        if package.licence
    }


def _licences(binary: Binary, with_ruy: bool) -> dict[str, str]:
    found = source_licences() | {"Apache-2.0": APACHE_LICENCE}  # Debian's notices refer to it.
    if not with_ruy:
        del found["ruy"]
    # Debian's statements hold the exceptions under which each C++ library is linked in.
    if binary.platform.is_android:
        found["libc++"] = "/usr/share/doc/clang-19/copyright"
    else:
        found |= root_of(binary.platform).licences()
    if binary.is_static and needs_math_part(binary.platform):
        found["musl"] = f"{math_folder(binary.platform)}/COPYRIGHT"
    if binary.python:
        release = pins().pypi.headers["pybind11"]
        found["pybind11"] = f"{image_paths.PYPI_HEADERS}/pybind11-{release}.dist-info/LICENSE"
    return found
