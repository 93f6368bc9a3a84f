"""Debian's clang, aimed at conda-forge's old glibc and at a static libstdc++."""

load("//platforms:constraints.bzl", "constraints_of")
load("//selection:selection.bzl", "GCC")
load(":clang.bzl", "clang_toolchain")

_ROOT = "/opt/targets/sysroots"

def linux_toolchain(platform):
    """Declares the toolchain for one Linux row of the platform table."""
    triple = platform.conda_triple
    gcc = "%s/lib/gcc/%s/%s" % (_ROOT, triple, GCC)
    clang_toolchain(
        name = platform.name,
        constraints = constraints_of(platform),
        identity = "@image//:toolchain-identity-" + platform.machine,
        tools = "/usr/lib/llvm-19/bin",
        system_includes = [_ROOT, "/usr/lib/llvm-19/lib/clang", "/usr/include/clang"],
        target_flags = [
            "--target=" + triple,
            "--sysroot=%s/%s/sysroot" % (_ROOT, triple),
        ] + platform.flags,
        cxx_flags = [
            "-nostdinc++",
            "-isystem%s/include/c++" % gcc,
            "-isystem%s/include/c++/%s" % (gcc, triple),
        ],
        link_flags = ["-B" + gcc, "-L" + gcc, "-static-libstdc++", "-static-libgcc"],
        libraries = ["-lm", "-ldl", "-lpthread"],
    )
