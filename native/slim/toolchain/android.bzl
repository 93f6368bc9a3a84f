"""The NDK's clang, driven as its Build System Maintainers Guide describes."""

load(":clang.bzl", "clang_toolchain")

_ROOT = "/opt/ndk/toolchains/llvm/prebuilt/linux-x86_64"

_ABI_FLAGS = {
    "armeabi-v7a": ["-mthumb", "-mfpu=neon"],
    "x86": ["-mstackrealign"],  # before Android 7 the stack is not aligned for SSE
}

def android_toolchain(abi, cpu, triple):
    clang_toolchain(
        name = "android-" + abi,
        constraints = ["@platforms//os:android", "@platforms//cpu:" + cpu],
        android = True,
        identity = "@image//:ndk-identity",
        tools = _ROOT + "/bin",
        system_includes = [_ROOT],
        target_flags = [
            "--target=%s{min_sdk}" % triple,
            "--sysroot=%s/sysroot" % _ROOT,
            "-funwind-tables",
            "-fstack-protector-strong",
        ] + _ABI_FLAGS.get(abi, []),
        # As NDK r21 spells it.
        reproducible_flags = ["-Xclang", "-fdebug-compilation-dir", "-Xclang", ".", "-Werror=date-time"],
        link_flags = ["-static-libstdc++", "-Wl,--no-undefined,-z,max-page-size=16384"],
        libraries = ["-lm", "-ldl", "-llog"],
    )
