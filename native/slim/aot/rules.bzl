"""An AOT library: the models' code and all the runtime that it calls, in one archive."""

_COPTS = [
    "-w",
    "-g0",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-threadsafe-statics",
    "-DEigen=TfliteBuilderEigen",  # so that it cannot be confused with an app's own Eigen
]

def aot_library(name, srcs, constants, runtime):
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
    native.cc_binary(
        name = name,
        srcs = ["//aot:program.cc"],
        copts = _COPTS,
        linkopts = ["-s"],
        local_defines = ["MODEL=" + cpp_class],
        deps = [library],
    )
