"""The extension module behind TensorFlow Lite's Python API."""

load("//rules:edited_source.bzl", "edited_source")
load("//rules:grouped_library.bzl", "grouped_library")
load("//third_party:tensorflow.bzl", "COPTS", "LEAN_SCHEMA", "LITE", "PATCHES")

_WRAPPER = LITE + "python/interpreter_wrapper/"

def python_binding():
    """Declares @tensorflow//:python. It is called from tensorflow.BUILD, where the sources are."""
    edited_source(
        name = "interpreter_wrapper",
        src = _WRAPPER + "interpreter_wrapper.cc",
        patches = [
            PATCHES + "python_newer_ops.patch",
            PATCHES + "python_newer_types.patch",
            PATCHES + "python_no_abseil_format.patch",
            PATCHES + "python_no_reference_kernels.patch",
            PATCHES + "python_xnnpack_for_signatures.patch",
        ],
        includes = ["bindings/python/tensor_values.h", "runtime/newer_schema.h"],
    )

    edited_source(
        name = "numpy_types",
        src = _WRAPPER + "numpy.cc",
        patches = [PATCHES + "python_numpy_types.patch", PATCHES + "python_opaque_types.patch"],
        includes = ["bindings/python/tensor_values.h"],
    )

    edited_source(
        name = "error_reporter_header",
        src = _WRAPPER + "python_error_reporter.h",
        patches = [PATCHES + "python_no_stream_header.patch"],
    )

    edited_source(
        name = "error_reporter",
        src = _WRAPPER + "python_error_reporter.cc",
        patches = [PATCHES + "python_no_stream_source.patch"],
    )

    grouped_library(
        name = "python",
        srcs = [
            "@slim//bindings/python:stable_abi.h",
            # The edited header comes early, so that its include guard shuts out the original.
            ":error_reporter_header",
            ":numpy_types",
            ":error_reporter",
            ":interpreter_wrapper",
            _WRAPPER + "python_utils.cc",
            "@slim//bindings/python:interpreter_type.cc",
            "@slim//bindings/python:module.cc",
            "@slim//bindings/python:tensor_values.cc",
        ],
        # Python gets an exception when memory runs out, or when a recipe's own op throws.
        copts = COPTS + ["-fexceptions"] + LEAN_SCHEMA,
        deps = [
            ":headers",
            "@image//:stable_abi",
            "@slim//bindings/python:headers",
            "@slim//bindings/python:str_format",
            "@slim//platforms:processor_check",
            "@slim//runtime:types",
        ],
        alwayslink = True,
    )
