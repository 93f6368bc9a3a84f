"""A shared library as it ships."""

def shipped_library(name, exports, deps, linkopts = []):
    """Links once, then splits the result into `name` and `name.debug`, which share a build ID.

    Args:
      name: the stripped library's path.
      exports: a linker version script that lists the library's interface.
      deps: what to link.
      linkopts: further linker flags.
    """
    folder, _, file = name.rpartition("/")
    unstripped = "%s/unstripped/%s" % (folder, file)
    native.cc_binary(
        name = unstripped,
        additional_linker_inputs = [exports],
        linkopts = ["-Wl,--version-script=$(location %s)" % exports] + linkopts,
        linkshared = True,
        deps = deps,
    )
    split_symbols(name, unstripped)

def split_symbols(name, src):
    """Makes `name`, a stripped copy of the library `src`, and `name.debug`, which has its symbols."""
    native.genrule(
        name = name + "-split",
        srcs = [src],
        outs = [name, name + ".debug"],
        cmd = " && ".join([
            "$(STRIP) --strip-all --remove-section=.comment $< -o $(location %s)" % name,
            "$(OBJCOPY) --only-keep-debug --compress-debug-sections $< $(location %s.debug)" % name,
        ]),
        toolchains = ["@bazel_tools//tools/cpp:current_cc_toolchain"],
    )
