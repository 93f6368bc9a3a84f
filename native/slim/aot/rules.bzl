"""Builds what XLA compiled, with all the runtime that it calls: an AOT library, or Flex nodes."""

load("//platforms:constraints.bzl", "constraints_of")
load("//platforms:table.bzl", "PLATFORMS")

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

def flex_nodes(name, platforms, runtime):
    """Declares the code that XLA compiled for a runtime's Flex nodes.

    Args:
      name: the target's name.
      platforms: the names of the platforms, each of which has a folder in the package.
      runtime: the .cc files of this folder that the schedules call.
    """
    for platform in PLATFORMS:
        native.config_setting(name = "is-" + platform.name, constraint_values = constraints_of(platform))

    def own_files(*endings):
        return select({
            ":is-" + platform: native.glob([platform + "/*" + ending for ending in endings])
            for platform in platforms
        })

    native.cc_library(
        name = name,
        srcs = ["all_nodes.cc", "//aot:runtime.h"] + ["//aot:" + source for source in runtime] + own_files(".cc", ".o"),
        additional_compiler_inputs = own_files(".bin"),
        copts = _COPTS,
        linkstatic = True,
        visibility = ["//selection:__pkg__"],
        deps = ["//kernels:compiled_node", "@eigen"],
    )
