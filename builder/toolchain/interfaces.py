"""The names under which TensorFlow Lite offers its C and Java APIs."""

JNI_LIBRARY = "libtensorflowlite_jni.so"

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
