"""The files that ship with a binary just as they are: modules, headers and licences."""

from builder.pins import pins
from builder.workspaces.job import HEADERS, PYTHON_MODULES, Binary

_PYTHON_MODULES = ("interpreter.py", "metrics/metrics_interface.py", "metrics/metrics_portable.py")
_C_HEADERS = (
    *(
        f"{folder}/{name}.h"
        for folder in ("c", "core/c")
        for name in ("c_api", "c_api_experimental", "c_api_opaque", "c_api_types", "common")
    ),
    *("builtin_ops.h", "core/c/registration_external.h", "core/async/c/types.h"),
    *("profiling/telemetry/c/profiler.h", "profiling/telemetry/c/telemetry_setting.h"),
    "delegates/xnnpack/xnnpack_delegate.h",
)
_ANDROID_HEADERS = ("delegates/nnapi/nnapi_delegate_c_api.h",)


def companion_files(binary: Binary, tree: str) -> dict[str, str]:
    """Where each comes back, and where the container has it. `tree` is TensorFlow's root."""
    lite, platform = f"{tree}/tensorflow/lite", binary.platform
    files = {f"{binary.licences}/{name}.txt": path for name, path in _licences(binary).items()}
    if binary.interface.startswith("python"):
        for module in _PYTHON_MODULES:
            files[f"{PYTHON_MODULES}/{module.rpartition('/')[2]}"] = f"{lite}/python/{module}"
    else:
        for header in _C_HEADERS + (_ANDROID_HEADERS if platform.is_android else ()):
            files[f"{HEADERS}/{platform.system}/tensorflow/lite/{header}"] = f"{lite}/{header}"
    return files


def _licences(binary: Binary) -> dict[str, str]:
    found = {
        name.partition("-")[0]: f"/opt/sources/{name}/{licence['file']}"
        for name, package in pins()["sources"]["packages"].items()
        if (licence := package.get("licence"))
    }
    found["Apache-2.0"] = "/usr/share/common-licenses/Apache-2.0"  # ruy's notice refers to it
    # Debian's statements hold the exceptions under which each C++ library is linked in.
    if binary.platform.is_android:
        found["libc++"] = "/usr/share/doc/clang-19/copyright"
    else:
        found["libstdc++"] = "/usr/share/doc/gcc-14-base/copyright"
    if binary.interface.startswith("python"):
        release = pins()["pypi"]["headers"]["pybind11"]
        found["pybind11"] = f"/opt/pypi/headers/pybind11-{release}.dist-info/LICENSE"
    return found
