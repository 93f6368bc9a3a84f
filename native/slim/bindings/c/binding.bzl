"""TensorFlow Lite's C API. The Java binding is built on it."""

load("//platforms:select.bzl", "by_system")
load("//rules:edited_source.bzl", "edited_source")
load("//rules:grouped_library.bzl", "grouped_library")
load("//third_party:tensorflow.bzl", "API_COPTS", "COPTS", "LEAN_SCHEMA", "LITE", "PATCHES", "lite_sources")

def c_binding():
    """Declares @tensorflow//:c. It is called from tensorflow.BUILD, where the sources are."""

    # The API can ask for NNAPI on any system, so Linux gets the version that does nothing.
    native.cc_library(
        name = "nnapi",
        srcs = by_system(
            android = lite_sources([
                "delegates/nnapi/nnapi_delegate",
                "delegates/nnapi/quant_lstm_sup",
                "delegates/serialization",
                "delegates/utils",
                "nnapi/nnapi_implementation",
                "nnapi/nnapi_util",
            ]),
            linux = lite_sources([
                "delegates/nnapi/nnapi_delegate_disabled",
                "nnapi/nnapi_implementation_disabled",
            ]),
        ),
        copts = COPTS,
        deps = [":headers"] + by_system(android = ["@farmhash"]),
    )

    edited_source(
        name = "c_api",
        src = LITE + "core/c/c_api.cc",
        patches = [PATCHES + "c_weights_after_the_model.patch"],
    )

    edited_source(
        name = "c_api_opaque",
        src = LITE + "core/c/c_api_opaque.cc",
        patches = [PATCHES + "c_no_iostream.patch"],
    )

    grouped_library(
        name = "c",
        srcs = [":c_api", ":c_api_opaque"] + lite_sources([
            "c/c_api_opaque_internal",
            "core/c/c_api_experimental",
            "core/c/registration_external",
            "delegates/interpreter_utils",
            "profiling/telemetry/c/telemetry_setting_internal",
        ]) + by_system(android = lite_sources(["delegates/nnapi/nnapi_delegate_c_api"])),
        copts = API_COPTS + LEAN_SCHEMA,
        deps = [":headers", ":nnapi", "@slim//bindings/c:create_op_resolver"],
        alwayslink = True,
    )
