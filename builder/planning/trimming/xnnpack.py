"""Which parts of XNNPACK the selected ops and types can reach.

Its delegate is told to decline every other node, which then runs on the built-in kernel. What is
cut is replaced by a function that reports failure, so even a gap in these tables is no crash.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from builder.planning.selection import Selection
from builder.toolchain.runtime_tables import xnnpack_table

# A config is named TYPE_OPERATION. These are XNNPACK's spellings of each type.
_SPELLINGS = {
    "float32": ("f32",),
    "int8": ("qs8", "qs8_qc8w", "s8"),
    "uint8": ("qu8", "u8"),
    "float16": ("f16", "f16_f32acc"),
}
_CONVOLUTION = ("gemm", "gemm_nr2", "dwconv", "vmulcaddc")
_REDUCTION = ("rsum", "rdsum")
_OPERATIONS: dict[str, tuple[str, ...]] = {
    "ABS": ("abs",),
    "ADD": ("vadd",),
    "AVERAGE_POOL_2D": ("avgpool", "pavgpool"),
    "CEIL": ("rndu",),
    "CONV_2D": _CONVOLUTION,
    "DEPTHWISE_CONV_2D": _CONVOLUTION,
    "DEQUANTIZE": ("to_f32_cvt",),
    "DIV": ("vdiv",),
    "ELU": ("elu",),
    "FLOOR": ("rndd",),
    "FULLY_CONNECTED": ("gemm", "gemm_nr2"),
    "HARD_SWISH": ("hswish",),
    "LEAKY_RELU": ("lrelu",),
    "LOGISTIC": ("sigmoid",),
    "MAXIMUM": ("vmax",),
    "MAX_POOL_2D": ("maxpool",),
    "MEAN": _REDUCTION,
    "MINIMUM": ("vmin",),
    "MUL": ("vmul",),
    "NEG": ("neg",),
    "PRELU": ("vprelu",),
    "QUANTIZE": ("cvt", "to_qs8_cvt", "to_qu8_cvt"),
    "RELU": ("clamp",),
    "RELU6": ("clamp",),
    "RELU_N1_TO_1": ("clamp",),
    "RESIZE_BILINEAR": ("ibilinear",),
    "ROUND": ("rndne",),
    "SOFTMAX": ("raddstoreexpminusmax", "rmax", "vmul"),
    "SQRT": ("sqrt",),
    "SQUARE": ("sqr",),
    "SQUARED_DIFFERENCE": ("vsqrdiff",),
    "SUB": ("vsub", "vadd"),
    "SUM": _REDUCTION,
    "TANH": ("tanh",),
    "TRANSPOSE_CONV": ("gemm", "gemm_nr2"),
    # Not a node of its own: it marks sparse weights, for which XNNPACK changes the layout.
    "DENSIFY": (
        *("spmm", "spmm2", "spmm4", "dwconv2d_chw", "conv_hwc2chw_3x3c3s2", "ibilinear_chw"),
        *_REDUCTION,
    ),
}
_MEDIAPIPE_OPS = {"Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D"}
_MEDIAPIPE_OPERATIONS = ("gemm", "gemm_nr2", "argmaxpool")
# Quantised, these ops fill a table from a reference kernel, or pass through float.
_TABLE = ("unary_reference", "x8_lut")
_REQUANTIZE = ("s32_to_f32_cvt", "u32_to_f32_cvt", "f32_to_qs8_cvt", "f32_to_qu8_cvt")
_WHEN_QUANTIZED = {
    **dict.fromkeys(("ELU", "LOGISTIC", "MAX_POOL_2D", "QUANTIZE", "TANH"), _TABLE),
    **dict.fromkeys(("MEAN", "SUM"), _REQUANTIZE),
}
_TO_HALF_AND_BACK = ("f16_to_f32_cvt", "f32_to_f16_cvt", "f16_to_qs8_cvt", "qs8_to_f16_cvt")
# These only move bytes, so one microkernel serves every type.
_MOVES = {
    **dict.fromkeys(("ASSIGN_VARIABLE", "READ_VARIABLE", "VAR_HANDLE"), ()),
    **dict.fromkeys(("CONCATENATION", "RESHAPE", "SLICE", "SPLIT", "STRIDED_SLICE"), ()),
    **dict.fromkeys(("DEPTH_TO_SPACE", "SPACE_TO_DEPTH", "TRANSPOSE"), ("transpose",)),
    "PAD": ("xx_fill", "xx_pad"),
}
_NEVER_DELEGATED = {"qd8", "qp8", "pf32", "qc4w", "qb4w"}  # in the names of operators


@dataclass(frozen=True)
class XnnpackTrim:
    delegated: Mapping[str, tuple[str, ...]]  # the types for which each op may be delegated
    configs: Mapping[str, frozenset[str]]  # what each op needs
    half: bool  # whether float32 graphs may run in float16
    sparse: bool

    @property
    def kept_configs(self) -> set[str]:
        return {"xx_copy"}.union(*self.configs.values())

    @property
    def cut_configs(self) -> list[str]:
        return sorted(xnnpack_table().configs.keys() - self.kept_configs)

    @property
    def cut_operators(self) -> list[str]:
        types = {name for op, names in self.delegated.items() if op not in _MOVES for name in names}
        absent = _SPELLINGS.keys() - types - ({"float16"} if self.half else set())
        words = _NEVER_DELEGATED.union(*(_SPELLINGS[name] for name in absent))
        if not self.sparse:
            words |= {"nchw", "nchw2nhwc"}
        return [name for name in xnnpack_table().operators if words & set(name.split("_"))]


def trim_xnnpack(selection: Selection) -> XnnpackTrim:
    delegated: dict[str, tuple[str, ...]] = {}
    configs = {}
    for kernel in selection.kernels:
        op = kernel.op
        types = [name for name in ("float32", "int8", "uint8") if name in selection.types_of(op)]
        if kernel.custom and op in _MEDIAPIPE_OPS:
            delegated["CUSTOM"] = ("float32",)
            configs[op] = _configs(_MEDIAPIPE_OPERATIONS, ["float32"], ["x32_unpool"], selection)
        elif not kernel.custom and op in _MOVES:
            delegated[op], configs[op] = ("float32", "int8", "uint8"), frozenset(_MOVES[op])
        elif not kernel.custom and op in _OPERATIONS and (types or op == "DENSIFY"):
            others = _WHEN_QUANTIZED.get(op, ()) if {"int8", "uint8"} & set(types) else ()
            if op == "DENSIFY":
                types, others = ["float32"], ("transpose",)
            delegated[op] = tuple(types)
            configs[op] = _configs(_OPERATIONS[op], types, others, selection)
    return XnnpackTrim(delegated, configs, selection.half_precision, sparse="DENSIFY" in delegated)


def microkernel_paths(configs: Iterable[str]) -> list[str]:
    """How the paths of these configs' source files start."""
    return sorted({path for config in configs for path in xnnpack_table().configs[config]})


def _configs(
    operations: Iterable[str], types: Sequence[str], others: Iterable[str], selection: Selection
) -> frozenset[str]:
    if selection.half_precision and "float32" in types:
        types, others = [*types, "float16"], [*others, *_TO_HALF_AND_BACK]
    spellings = [spelling for name in types for spelling in _SPELLINGS[name]]
    # A fused activation becomes a clamp of its own after some operators.
    names = {f"{t}_{operation}" for t in spellings for operation in (*operations, "clamp")}
    return frozenset(names.union(others) & xnnpack_table().configs.keys())
