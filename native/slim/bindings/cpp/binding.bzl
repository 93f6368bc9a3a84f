"""What TensorFlow Lite's C++ API has beyond the interpreter that every binding uses."""

load("//third_party:tensorflow.bzl", "API_COPTS", "LEAN_SCHEMA", "lite_sources")

def cpp_binding():
    """Declares @tensorflow//:cpp. It is called from tensorflow.BUILD, where the sources are."""
    native.cc_library(
        name = "cpp",
        srcs = ["@slim//bindings/cpp:resolver_with_xnnpack.cc"] + lite_sources([
            "delegates/external/external_delegate",
            "optional_debug_tools",
            "profiling/memory_info",
            "profiling/profile_buffer",
            "profiling/time",
        ]),
        copts = API_COPTS + LEAN_SCHEMA,
        deps = [":c"],
        alwayslink = True,
    )
