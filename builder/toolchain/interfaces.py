"""The names under which TensorFlow Lite offers its C, C++ and Java APIs."""

from builder.toolchain.pins import read_config

JNI_LIBRARY = "libtensorflowlite_jni.so"

# Each of these is in c/, where it only includes the file of the same name in core/c/.
_MAIN_HEADERS = ("c_api", "c_api_experimental", "c_api_opaque", "c_api_types", "common")
_OTHER_HEADERS = (
    "builtin_ops",
    "core/c/registration_external",
    "core/async/c/types",
    "profiling/telemetry/c/profiler",
    "profiling/telemetry/c/telemetry_setting",
    "delegates/xnnpack/xnnpack_delegate",
    "delegates/nnapi/nnapi_delegate_c_api",
)

C_API_HEADERS = (
    *(f"tensorflow/lite/c/{name}.h" for name in _MAIN_HEADERS),
    *(f"tensorflow/lite/core/c/{name}.h" for name in _MAIN_HEADERS),
    *(f"tensorflow/lite/{name}.h" for name in _OTHER_HEADERS),
)


def cpp_api_headers() -> dict[str, list[str]]:
    """List the headers that the C++ API adds, under the name of the source that has each."""
    headers: dict[str, list[str]] = read_config("cpp_headers.yaml")
    return headers
