"""An AOT library: the models' code and all the runtime that it calls, in one archive."""

_COPTS = [
    "-w",
    "-g0",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    # Under another name, our Eigen cannot be confused with an app's own.
    "-DEigen=TfliteBuilderEigen",
]

def aot_library(name, srcs, constants, runtime):
    """Declares the static library.

    Args:
      name: the target's name.
      srcs: each model's schedule, and the object file of its kernels.
      constants: the files of weights that the schedules embed.
      runtime: the .cc files of this folder that the schedules call.
    """
    native.cc_library(
        name = name,
        srcs = srcs + ["//aot:runtime.h"] + ["//aot:" + source for source in runtime],
        hdrs = ["library.h"],
        includes = ["."],
        additional_compiler_inputs = constants,
        copts = _COPTS,
        linkstatic = True,
        deps = ["@eigen"],
    )

def aot_program(name, cpp_class, library):
    """Declares a program that only runs one model of the library, to measure that model's size."""
    native.cc_binary(
        name = name,
        srcs = ["//aot:program.cc"],
        copts = _COPTS,
        linkopts = ["-s"],
        local_defines = ["MODEL=" + cpp_class],
        deps = [library],
    )
