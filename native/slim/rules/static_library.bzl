"""A static library as it ships: one object that holds all of its dependencies."""

load("//platforms:select.bzl", "by_platform")
load("//platforms:table.bzl", "PLATFORMS")

_ROOT_ARCHIVES = by_platform({
    row.name: ["-l:" + archive for archive in row.root.archives]
    for row in PLATFORMS
    if row.root
})

_MATH_LIBRARY = by_platform({
    row.name: ["@image//:math/%s/libmath.a" % row.name]
    for row in PLATFORMS
    if row.has_math_library
})

def shipped_archive(name, twin, deps):
    """Makes `name`, and `name.debug`, which is the same archive with its debug symbols.

    Only the twin's exports stay global. So the archive's own copies of the C++ library, XNNPACK and
    the rest cannot clash with those of a program.

    Args:
      name: the archive's path.
      twin: the shared library that has the same `deps`.
      deps: what to link.
    """
    exports, roots, joined = [name + suffix for suffix in (".exports", ".roots", ".joined")]
    native.genrule(
        name = name + "-list",
        srcs = [twin],
        outs = [exports, roots],
        cmd = " && ".join([
            "$(NM) --dynamic --defined-only --just-symbol-name $< | cut -d@ -f1 > $(location %s)" % exports,
            "sed 's/^/--undefined=/' $(location %s) > $(location %s)" % (exports, roots),
        ]),
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
    native.cc_binary(
        name = joined,
        srcs = _MATH_LIBRARY,
        additional_linker_inputs = [roots],
        features = ["-final_link"],
        linkopts = [
            "-r",
            "-Wno-unused-command-line-argument",
            "-Wl,--build-id=none,@$(location %s)" % roots,
            # A program's linker would drop our copy of an inline function, in favour of its own.
            "-Wl,--force-group-allocation",
        ] + _ROOT_ARCHIVES,
        deps = deps,
    )
    native.genrule(
        name = name + "-pack",
        srcs = [joined, exports],
        outs = [name, name + ".debug"],
        cmd = " && ".join([
            "object=$(@D)/tensorflowlite_c.o",
            "$(OBJCOPY) --keep-global-symbols=$(location %s) --remove-section=.llvm_addrsig $(location %s) $$object" % (exports, joined),
            "$(AR) rcsD $(location %s.debug) $$object" % name,
            "$(STRIP) --strip-unneeded --remove-section=.comment $$object",
            "$(AR) rcsD $(location %s) $$object" % name,
        ]),
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
