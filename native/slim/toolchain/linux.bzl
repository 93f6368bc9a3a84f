"""Debian's clang, aimed at a platform's root. builder/toolchain/roots/ gives the flags for each."""

load("//platforms:constraints.bzl", "constraints_of")
load(":clang.bzl", "clang_toolchain")

def linux_toolchain(platform):
    """Declares the toolchain for one Linux row of the platform table."""
    root = platform.root

    # Bazel does not hash files outside the workspace, so every action takes these as inputs.
    native.filegroup(
        name = platform.name + "-identity",
        srcs = ["@image//:parts/" + part for part in ["compiler"] + root.parts] +
               ["//platforms:generated/%s/identity" % platform.name],
    )
    clang_toolchain(
        name = platform.name,
        constraints = constraints_of(platform),
        identity = platform.name + "-identity",
        tools = "/usr/lib/llvm-19/bin",
        system_includes = [root.header_root, "/usr/lib/llvm-19/lib/clang", "/usr/include/clang"],
        target_flags = root.target_flags + platform.flags,
        cxx_flags = root.cpp_flags,
        link_flags = root.link_flags,
        libraries = ["-lm", "-ldl", "-lpthread"],
    )
