"""The NDK's clang, driven as its Build System Maintainers Guide describes."""

load("//platforms:constraints.bzl", "constraints_of")
load(":clang.bzl", "clang_toolchain")

_ROOT = "/opt/ndk/toolchains/llvm/prebuilt/linux-x86_64"

def android_toolchain(platform):
    """Declares the toolchain for one Android row of the platform table."""
    clang_toolchain(
        name = platform.name,
        constraints = constraints_of(platform),
        android = True,
        identity = "@image//:ndk-identity",
        tools = _ROOT + "/bin",
        system_includes = [_ROOT],
        target_flags = [
            "--target=%s{min_sdk}" % platform.triple,
            "--sysroot=%s/sysroot" % _ROOT,
            "-funwind-tables",
            "-fstack-protector-strong",
            "-D_FORTIFY_SOURCE=2",
        ] + platform.flags,
        # NDK r21 has no -ffile-compilation-dir, so this is the older spelling.
        reproducible_flags = ["-Xclang", "-fdebug-compilation-dir", "-Xclang", ".", "-Werror=date-time"],
        link_flags = [
            "-static-libstdc++",
            "-Wl,--no-undefined",
            # The first aligns the segments, and the second the end of the RELRO range.
            "-Wl,-z,max-page-size=16384,-z,common-page-size=16384",
        ],
        libraries = ["-lm", "-ldl", "-llog"],
    )
