"""Compiles a file of loops/ once for each instruction set."""

load("//platforms:select.bzl", "TUNING_COPTS", "by_cpu")
load("//selection:selection.bzl", "OPTIMIZE")

_AVX2 = ["-mavx2", "-mfma", "-mf16c"]

# instruction_sets.h has these sets, and instruction_sets.cc asks the processor for them.
_FLAGS = {
    "baseline": [],
    "avx2": _AVX2,
    "avx512": _AVX2 + ["-mavx512" + part for part in ["f", "bw", "dq", "vl", "vnni"]],
    "arm_dot": ["-march=armv8.2-a+dotprod"],
}

_COPTS = ["-Os" if OPTIMIZE == "size" else "-O2", "-fno-exceptions", "-fno-math-errno", "-Wno-psabi"]

def loops(name, sets):
    """Declares a library of loops/NAME.cc.

    Args:
      name: the name of the library and its file.
      sets: for each processor, the instruction sets. Those under "all" serve every processor.
    """
    for instruction_set, flags in _FLAGS.items():
        native.cc_library(
            name = "%s-%s" % (name, instruction_set),
            srcs = ["loops/%s.cc" % name] + native.glob(["loops/*.h"]),
            copts = _COPTS + flags + TUNING_COPTS,
            deps = [":headers"],
        )
    labels = {cpu: [":%s-%s" % (name, each) for each in listed] for cpu, listed in sets.items()}
    native.cc_library(
        name = name,
        deps = [":sharing"] + labels.pop("all", []) + by_cpu(labels),
    )
