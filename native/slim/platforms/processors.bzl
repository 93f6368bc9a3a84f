"""What the runtime's dependencies need to know about each processor, one row each.

A row's name is Bazel's name for the processor, as in @platforms//cpu:NAME. The `processor` of each
platform in configs/toolchain/platforms.yaml names one of these rows.
"""

def _processor(
        cpuinfo_patterns = [],
        cpuinfo_files = [],
        cpuinfo_android_files = [],
        has_kinds_of_cores = False,
        xnnpack_features = [],
        xnnpack_families = {},
        xnnpack_fixed_families = {}):
    """Makes a row.

    Args:
      cpuinfo_patterns: glob patterns for the sources with which cpuinfo examines the processor.
      cpuinfo_files: further sources of cpuinfo, which cpuinfo.BUILD keeps out of every pattern.
      cpuinfo_android_files: sources of cpuinfo that only Android needs.
      has_kinds_of_cores: whether one chip can mix cores that need different microkernels.
      xnnpack_features: the XNN_ENABLE_ switches to turn on. XNNPACK reads the others as off.
      xnnpack_families: XNNPACK's name for each family of microkernels, and the flags that compile
        it. XNNPACK chooses among the families at run time.
      xnnpack_fixed_families: the same, for each feature whose microkernels XNNPACK would call
        without asking the processor. Only a runtime that is tuned for that feature gets them.
    """
    return struct(
        cpuinfo_patterns = cpuinfo_patterns,
        cpuinfo_files = cpuinfo_files,
        cpuinfo_android_files = cpuinfo_android_files,
        has_kinds_of_cores = has_kinds_of_cores,
        xnnpack_features = xnnpack_features,
        xnnpack_families = xnnpack_families,
        xnnpack_fixed_families = xnnpack_fixed_families,
    )

def _arm_mode(architecture, float_unit):
    """The flags for 32-bit microkernels, which use ARM instructions where other code uses Thumb."""
    return ["-marm", "-march=" + architecture, "-mfpu=" + float_unit]

_ARM_CPUINFO = ["src/arm/*.c", "src/arm/linux/*.c"]
_X86_CPUINFO = ["src/x86/*.c", "src/x86/cache/*.c", "src/x86/linux/*.c"]

_SCALAR = ["-fno-fast-math", "-fno-math-errno", "-ffp-contract=off"]
_AVX2 = ["-mf16c", "-mfma", "-mavx2"]
_AVX512 = ["-mf16c", "-mfma", "-mavx512f", "-mavx512cd", "-mavx512bw", "-mavx512dq", "-mavx512vl"]

_X86_FAMILIES = {
    "scalar": _SCALAR,
    "sse": [],
    "sse2": [],
    "ssse3": ["-mssse3"],
    "sse41": ["-msse4.1"],
    "avx": ["-mavx"],
    "f16c": ["-mf16c"],
    "fma3": ["-mf16c", "-mfma"],
    "avx2": _AVX2,
}

PROCESSORS = {
    "aarch64": _processor(
        cpuinfo_patterns = _ARM_CPUINFO,
        cpuinfo_files = ["src/arm/linux/aarch64-isa.c"],
        cpuinfo_android_files = ["src/arm/android/properties.c"],
        has_kinds_of_cores = True,
        xnnpack_features = ["ARM_DOTPROD", "ARM_FP16_SCALAR", "ARM_FP16_VECTOR", "ARM_I8MM"],
        xnnpack_families = {
            "scalar": _SCALAR,
            "aarch64": ["-march=armv8.2-a+fp16+dotprod"],
            "fp16arith": ["-march=armv8.2-a+fp16"],
            "neon": [],
            "neon_aarch64": [],
            "neondot": ["-march=armv8.2-a+dotprod"],
            "neondot_aarch64": ["-march=armv8.2-a+dotprod"],
            "neondotfp16arith": ["-march=armv8.2-a+dotprod+fp16"],
            "neonfma": [],
            "neonfma_aarch64": [],
            "neonfp16": [],
            "neonfp16arith": ["-march=armv8.2-a+fp16"],
            "neonfp16arith_aarch64": ["-march=armv8.2-a+fp16"],
            "neoni8mm": ["-march=armv8.2-a+i8mm+fp16"],
            "neonv8": [],
        },
    ),
    "armv7": _processor(
        cpuinfo_patterns = _ARM_CPUINFO,
        cpuinfo_files = ["src/arm/linux/aarch32-isa.c"],
        cpuinfo_android_files = ["src/arm/android/properties.c"],
        has_kinds_of_cores = True,
        xnnpack_features = ["ARM_DOTPROD"],
        xnnpack_families = {
            "scalar": _SCALAR + ["-marm"],
            "aarch32": _arm_mode("armv8.2-a+dotprod+fp16", "neon-fp-armv8"),
            "armsimd32": _arm_mode("armv6", "vfp") + ["-munaligned-access", "-fno-math-errno"],
            "neon": _arm_mode("armv7-a", "neon"),
            "neondot": _arm_mode("armv8.2-a+dotprod", "neon-fp-armv8"),
            "neonfma": _arm_mode("armv7-a", "neon-vfpv4"),
            "neonfp16": _arm_mode("armv7-a", "neon-fp16"),
            "neonv8": _arm_mode("armv8-a", "neon-fp-armv8"),
        },
    ),
    # This is ARMv6, for which Bazel has no name of its own.
    "aarch32": _processor(
        xnnpack_families = {
            "scalar": _SCALAR,
            "armsimd32": ["-munaligned-access", "-fno-math-errno"],
        },
    ),
    "riscv64": _processor(
        xnnpack_families = {"scalar": _SCALAR},
        xnnpack_fixed_families = {"riscv_vector": {"rvv": ["-march=rv64gcv"]}},
    ),
    "x86_32": _processor(
        cpuinfo_patterns = _X86_CPUINFO,
        xnnpack_families = _X86_FAMILIES,
    ),
    "x86_64": _processor(
        cpuinfo_patterns = _X86_CPUINFO,
        xnnpack_features = ["AVXVNNI", "AVX512F", "AVX512SKX", "AVX512VNNI"],
        xnnpack_families = _X86_FAMILIES | {
            "avxvnni": _AVX2 + ["-mavxvnni"],
            "avx512f": ["-mavx512f"],
            "avx512skx": _AVX512,
            "avx512vnni": _AVX512 + ["-mavx512vnni"],
        },
    ),
}
