"""Debian's clang, aimed at conda-forge's old glibc and at a static libstdc++."""

load("//selection:selection.bzl", "GCC")
load(":clang.bzl", "clang_toolchain")

_ROOT = "/opt/targets/sysroots"

def linux_toolchain(cpu):
    triple = cpu + "-conda-linux-gnu"
    gcc = "%s/lib/gcc/%s/%s" % (_ROOT, triple, GCC)
    clang_toolchain(
        name = "linux-" + cpu,
        constraints = ["@platforms//os:linux", "@platforms//cpu:" + cpu],
        identity = "@image//:toolchain-identity",
        tools = "/usr/lib/llvm-19/bin",
        system_includes = [_ROOT, "/usr/lib/llvm-19/lib/clang", "/usr/include/clang"],
        target_flags = ["--target=" + triple, "--sysroot=%s/%s/sysroot" % (_ROOT, triple)],
        cxx_flags = [
            "-nostdinc++",
            "-isystem%s/include/c++" % gcc,
            "-isystem%s/include/c++/%s" % (gcc, triple),
        ],
        link_flags = ["-B" + gcc, "-L" + gcc, "-static-libstdc++", "-static-libgcc"],
        libraries = ["-lm", "-ldl", "-lpthread"],
    )
