"""A C++ toolchain for clang and lld, with the flags that every platform shares."""

load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")
load("//selection:selection.bzl", "OPTIMIZE")

_COMPILES = [ACTION_NAMES.c_compile, ACTION_NAMES.cpp_compile, ACTION_NAMES.preprocess_assemble]
_LINKS = [ACTION_NAMES.cpp_link_executable, ACTION_NAMES.cpp_link_dynamic_library]

_COMPILE_FLAGS = [
    "-O2",
    "-DNDEBUG",
    "-fvisibility=hidden",
    "-ffunction-sections",
    "-fdata-sections",
    "-faddrsig",  # This tells the linker which identical functions it may fold.
    # Line tables can symbolise a crash or a profile, and cost far less than full debug information.
    "-gline-tables-only",
]

_LINK_FLAGS = [
    "--driver-mode=g++",
    "-fuse-ld=lld",
    "-Wl,--as-needed,--gc-sections,-z,relro,-z,now,-z,noexecstack",
    "-Wl,-O2",
]

# A link that only joins objects into one turns these off, and the system's libraries with them.
_FINAL_LINK_FLAGS = ["-Wl,--build-id=sha1,--icf=safe"]

# Without unwind tables a stack trace needs the .debug file. Code that throws keeps its own.
_SIZE_FLAGS = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"] if OPTIMIZE == "size" else []

# Tables that are right at every instruction of a prologue take half as much room again on aarch64.
_AARCH64_FLAGS = ["-fno-asynchronous-unwind-tables", "-funwind-tables"]

# Android loads packed relocations from this API level on. glibc does so only from 2.36, so Linux
# goes without.
_PACKED_RELOCATIONS_SINCE = 23

# Before this API level, Android's crash reports lose their way in a library whose code has a
# segment of its own.
_SEPARATE_CODE_SINCE = 29

_TOOLS = {
    "ar": "llvm-ar",
    "cpp": "clang",
    "gcc": "clang",
    "ld": "ld.lld",
    "nm": "llvm-nm",
    "objcopy": "llvm-objcopy",
    "objdump": "llvm-objdump",
    "strip": "llvm-strip",
}

def _always_pass(name, actions, flags):
    groups = [flag_group(flags = flags)] if flags else []
    return feature(name = name, enabled = True, flag_sets = [flag_set(actions = actions, flag_groups = groups)])

def _flags_for_api_level(level):
    packing = ["-Wl,--pack-dyn-relocs=android"] if level >= _PACKED_RELOCATIONS_SINCE else []
    return packing + (["-Wl,--no-rosegment"] if level < _SEPARATE_CODE_SINCE else [])

def _config(ctx):
    attr = ctx.attr
    target_flags = [flag.format(min_sdk = ctx.var.get("min_sdk")) for flag in attr.target_flags]
    is_aarch64 = any([flag.startswith("--target=aarch64") for flag in target_flags])
    unwind_flags = _SIZE_FLAGS or (_AARCH64_FLAGS if is_aarch64 else [])
    compile_flags = target_flags + _COMPILE_FLAGS + unwind_flags + attr.reproducible_flags
    cxx_flags = ["-std=c++17", "-fvisibility-inlines-hidden"] + attr.cxx_flags
    link_flags = target_flags + _LINK_FLAGS + attr.link_flags
    if attr.android:
        link_flags += _flags_for_api_level(int(ctx.var.get("min_sdk", "0")))
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.label.name,
        compiler = "clang",
        target_system_name = ctx.label.name,
        target_cpu = "unused",
        target_libc = "unused",
        tool_paths = [tool_path(name = name, path = attr.tools + "/" + tool) for name, tool in _TOOLS.items()],
        cxx_builtin_include_directories = attr.system_includes,
        features = [
            feature(name = "supports_pic", enabled = True),
            feature(name = "supports_start_end_lib", enabled = True),
            # Bazel puts a feature of this name first, so that a target's own flags can override it.
            _always_pass("default_compile_flags", _COMPILES, compile_flags),
            _always_pass("cxx_flags", [ACTION_NAMES.cpp_compile], cxx_flags),
            _always_pass("link_flags", _LINKS, link_flags),
            _always_pass("final_link", _LINKS, _FINAL_LINK_FLAGS + attr.libraries),
        ],
    )

_clang_config = rule(
    implementation = _config,
    attrs = {
        "android": attr.bool(),
        "cxx_flags": attr.string_list(),
        "libraries": attr.string_list(),
        "link_flags": attr.string_list(),
        "reproducible_flags": attr.string_list(
            doc = "These make a compile give the same bytes from any folder, at any time.",
            default = ["-ffile-compilation-dir=.", "-Werror=date-time"],
        ),
        "system_includes": attr.string_list(),
        "target_flags": attr.string_list(doc = "{min_sdk} stands for the value of --define=min_sdk."),
        "tools": attr.string(),
    },
    provides = [CcToolchainConfigInfo],
)

def clang_toolchain(name, constraints, identity, **config):
    """Declares a toolchain. `identity` has files that change whenever the compiler does."""
    _clang_config(name = name + "-config", **config)
    native.cc_toolchain(
        name = name + "-cc",
        toolchain_config = name + "-config",
        all_files = identity,
        as_files = identity,
        compiler_files = identity,
        dwp_files = identity,
        linker_files = identity,
        objcopy_files = identity,
        strip_files = identity,
    )
    native.toolchain(
        name = name,
        target_compatible_with = constraints,
        toolchain = name + "-cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )
