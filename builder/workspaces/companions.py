"""The files that ship with a binary just as they are: modules, headers and licences."""

from collections.abc import Sequence

from builder.pins import pins
from builder.workspaces.job import HEADERS, PYTHON_MODULES, Binary

_APACHE = "/usr/share/common-licenses/Apache-2.0"
_PYTHON_MODULES = ("interpreter.py", "metrics/metrics_interface.py", "metrics/metrics_portable.py")
C_API_HEADERS = tuple(
    f"tensorflow/lite/{name}.h"
    for name in (
        *(
            f"{folder}/{part}"
            for folder in ("c", "core/c")
            for part in ("c_api", "c_api_experimental", "c_api_opaque", "c_api_types", "common")
        ),
        *("builtin_ops", "core/c/registration_external", "core/async/c/types"),
        *("profiling/telemetry/c/profiler", "profiling/telemetry/c/telemetry_setting"),
        *("delegates/xnnpack/xnnpack_delegate", "delegates/nnapi/nnapi_delegate_c_api"),
    )
)


def companion_files(
    binary: Binary, tree: str, headers: Sequence[str] | None = None
) -> dict[str, str]:
    """Where each comes back, and where the container has it. `tree` is TensorFlow's root."""
    platform = binary.platform
    files = {f"{binary.licences}/{name}.txt": path for name, path in _licences(binary).items()}
    files[f"{binary.licences}/tensorflow.txt"] = f"{tree}/LICENSE"
    if binary.python:
        for module in _PYTHON_MODULES:
            name = module.rpartition("/")[2]
            files[f"{PYTHON_MODULES}/{name}"] = f"{tree}/tensorflow/lite/python/{module}"
    else:
        for header in headers or C_API_HEADERS:
            if platform.is_android or "/nnapi/" not in header:
                files[f"{HEADERS}/{platform.system}/{header}"] = f"{tree}/{header}"
    return files


def aot_licences() -> dict[str, str]:
    return {"Apache-2.0": _APACHE, "eigen": _source_licences()["eigen"]}


def _source_licences() -> dict[str, str]:
    return {
        name.partition("-")[0]: f"/opt/sources/{name}/{licence['file']}"
        for name, package in pins()["sources"]["packages"].items()
        if (licence := package.get("licence"))
    }


def _licences(binary: Binary) -> dict[str, str]:
    found = _source_licences() | {"Apache-2.0": _APACHE}  # ruy's notice refers to it
    # Debian's statements hold the exceptions under which each C++ library is linked in.
    if binary.platform.is_android:
        found["libc++"] = "/usr/share/doc/clang-19/copyright"
    else:
        found["libstdc++"] = "/usr/share/doc/gcc-14-base/copyright"
    if binary.python:
        release = pins()["pypi"]["headers"]["pybind11"]
        found["pybind11"] = f"/opt/pypi/headers/pybind11-{release}.dist-info/LICENSE"
    return found
