"""The extension module behind TensorFlow Lite's Python API."""

load("//rules:edited_source.bzl", "edited_source")
load("//rules:grouped_library.bzl", "grouped_library")
load("//selection:selection.bzl", "PYTHONS")
load("//third_party:tensorflow.bzl", "COPTS", "LITE", "PATCHES")

_WRAPPER = LITE + "python/interpreter_wrapper/"

def python_binding():
    """Declares @tensorflow//:pythonX.Y. It is called from tensorflow.BUILD, where the sources are."""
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
        patches = [PATCHES + "python_numpy_types.patch"],
        includes = ["bindings/python/tensor_values.h"],
    )

    edited_source(
        name = "python_module",
        src = _WRAPPER + "interpreter_wrapper_pybind11.cc",
        patches = [PATCHES + "python_own_class.patch"],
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

    for python in PYTHONS:
        grouped_library(
            name = "python" + python,
            srcs = [
                # The edited header comes first, so that its include guard shuts out the original.
                ":error_reporter_header",
                ":numpy_types",
                ":error_reporter",
                ":interpreter_wrapper",
                ":python_module",
                _WRAPPER + "python_utils.cc",
                "@slim//bindings/python:tensor_values.cc",
            ],
            # pybind11 reports errors to Python by throwing.
            copts = COPTS + ["-fexceptions"],
            deps = [
                ":headers",
                "@image//:python" + python,
                "@slim//bindings/python:str_format",
                "@slim//bindings/python:tensor_values",
                "@slim//runtime:types",
            ],
            alwayslink = True,
        )
