"""The ops that our XNNPACK delegate can take, and the rewrites that it can make."""

from collections.abc import Collection
from dataclasses import dataclass

_FLOAT = ("float32",)
_ANY_PLAIN = ("float32", "int8", "uint8")
_DYNAMIC = (*_ANY_PLAIN, "dynamic_int8")
_DENSE = (*_DYNAMIC, "dynamic_int4", "blockwise_int4", "weight_only_int8", "weight_only_int4")

_PRODUCT = ("gemm", "gemm_nr2")
_CONVOLUTION = (*_PRODUCT, "dwconv", "vmulcaddc")
_REDUCTION = ("rsum", "rdsum")

# XNNPACK fills a look-up table from a reference kernel, or passes through float.
_LOOKUP_TABLE = ("unary_reference", "x8_lut")
_THROUGH_FLOAT = ("s32_to_f32_cvt", "f32_to_qs8_cvt", "f32_to_qu8_cvt")


@dataclass(frozen=True)
class DelegatedOp:
    """`TranslateFUNCTION`, in native/slim/delegate/families/FAMILY.cc, reads the op's nodes."""

    family: str
    function: str
    arithmetic: tuple[str, ...] = ()
    """An op that has none only moves values, and takes any type."""
    operations: tuple[str, ...] = ()
    """XNNPACK reaches its microkernels through "configs", most of which are named as in f32_vadd.
    The op needs one for each of these operations, in each arithmetic."""
    quantized_configs: tuple[str, ...] = ()
    """On int8 or uint8 it also needs these, which are named in full."""


def _binary(function: str, *operations: str, quantized: bool = False) -> DelegatedOp:
    # XNNPACK clamps the results in an operation of its own.
    return DelegatedOp(
        "binary", function, _ANY_PLAIN if quantized else _FLOAT, (*operations, "clamp")
    )


def _on_floats(function: str, operation: str) -> DelegatedOp:
    return DelegatedOp("unary", function, _FLOAT, (operation,))


def _moving(function: str) -> DelegatedOp:
    return DelegatedOp("moves", function)


DELEGATED_OPS = {
    "ABS": _on_floats("Abs", "abs"),
    "ADD": _binary("Add", "vadd", quantized=True),
    "AVERAGE_POOL_2D": DelegatedOp("pooling", "AveragePool", _FLOAT, ("avgpool", "pavgpool")),
    "BATCH_MATMUL": DelegatedOp("batch_matmul", "BatchMatmul", (*_FLOAT, "dynamic_int8"), _PRODUCT),
    "BROADCAST_TO": _moving("BroadcastTo"),
    "CEIL": _on_floats("Ceil", "rndu"),
    "CONCATENATION": DelegatedOp("join", "Concatenation"),
    "CONV_2D": DelegatedOp("convolution", "Convolution", _DYNAMIC, _CONVOLUTION),
    "DEPTHWISE_CONV_2D": DelegatedOp(
        "convolution", "DepthwiseConvolution", _ANY_PLAIN, _CONVOLUTION
    ),
    "DEPTH_TO_SPACE": _moving("DepthToSpace"),
    "DEQUANTIZE": DelegatedOp("unary", "Dequantize", _ANY_PLAIN, ("to_f32_cvt",)),
    "DIV": _binary("Div", "vdiv"),
    "DYNAMIC_UPDATE_SLICE": DelegatedOp("update_slice", "DynamicUpdateSlice"),
    "ELU": DelegatedOp("unary", "Elu", _ANY_PLAIN, ("elu",), _LOOKUP_TABLE),
    "EXP": _on_floats("Exp", "exp"),
    "EXPAND_DIMS": _moving("Reshape"),
    "FLOOR": _on_floats("Floor", "rndd"),
    "FULLY_CONNECTED": DelegatedOp("fully_connected", "FullyConnected", _DENSE, _PRODUCT),
    "GELU": DelegatedOp("gelu", "Gelu", _FLOAT),
    "HARD_SWISH": _on_floats("HardSwish", "hswish"),
    "LEAKY_RELU": DelegatedOp("unary", "LeakyRelu", _ANY_PLAIN, ("lrelu",)),
    "LOG": _on_floats("Log", "log"),
    "LOGISTIC": DelegatedOp("unary", "Logistic", _ANY_PLAIN, ("sigmoid",), _LOOKUP_TABLE),
    "MAXIMUM": _binary("Maximum", "vmax"),
    "MAX_POOL_2D": DelegatedOp("pooling", "MaxPool", _ANY_PLAIN, ("maxpool",)),
    "MEAN": DelegatedOp("reduction", "Reduction", _ANY_PLAIN, _REDUCTION, _THROUGH_FLOAT),
    "MINIMUM": _binary("Minimum", "vmin"),
    "MUL": _binary("Mul", "vmul", quantized=True),
    "NEG": _on_floats("Neg", "neg"),
    "PACK": DelegatedOp("join", "Pack"),
    "PAD": DelegatedOp("pad", "Pad"),
    "PADV2": DelegatedOp("pad", "Pad"),
    "POW": _binary("Pow", "vmul"),
    "PRELU": _binary("Prelu", "vprelu"),
    "QUANTIZE": DelegatedOp("unary", "Quantize", _ANY_PLAIN, ("cvt", "to_qs8_cvt", "to_qu8_cvt")),
    "RELU": DelegatedOp("unary", "Relu", _ANY_PLAIN, ("clamp",)),
    "RELU6": DelegatedOp("unary", "Relu6", _ANY_PLAIN, ("clamp",)),
    "RELU_0_TO_1": _on_floats("Relu0To1", "clamp"),
    "RELU_N1_TO_1": DelegatedOp("unary", "ReluN1To1", _ANY_PLAIN, ("clamp",)),
    "RESHAPE": _moving("Reshape"),
    "RESIZE_BILINEAR": DelegatedOp("resize", "ResizeBilinear", _ANY_PLAIN, ("ibilinear",)),
    "ROUND": _on_floats("Round", "rndne"),
    "RSQRT": _on_floats("Rsqrt", "rsqrt"),
    "SLICE": _moving("Slice"),
    "SOFTMAX": DelegatedOp("softmax", "Softmax", _FLOAT),
    "SPACE_TO_DEPTH": _moving("SpaceToDepth"),
    "SPLIT": _moving("Split"),
    "SPLIT_V": _moving("SplitV"),
    "SQRT": _on_floats("Sqrt", "sqrt"),
    "SQUARE": _on_floats("Square", "sqr"),
    "SQUARED_DIFFERENCE": _binary("SquaredDifference", "vsqrdiff"),
    "SQUEEZE": _moving("Reshape"),
    "STABLEHLO_COMPOSITE": DelegatedOp("composite", "Composite"),
    "STRIDED_SLICE": _moving("StridedSlice"),
    "SUB": _binary("Sub", "vsub", "vadd", quantized=True),
    "SUM": DelegatedOp("reduction", "Reduction", _FLOAT, _REDUCTION),
    "TANH": DelegatedOp("unary", "Tanh", _ANY_PLAIN, ("tanh",), _LOOKUP_TABLE),
    "TILE": _moving("Tile"),
    "TRANSPOSE": _moving("Transpose"),
    "TRANSPOSE_CONV": DelegatedOp("transposed_convolution", "TransposeConv", _DYNAMIC, _PRODUCT),
    "UNPACK": _moving("Unpack"),
}

DELEGATED_CUSTOM_OPS = {
    "Convolution2DTransposeBias": DelegatedOp(
        "transposed_convolution", "Convolution2DTransposeBias", _FLOAT, _PRODUCT
    ),
}


@dataclass(frozen=True)
class Rewrite:
    """`function` is in native/slim/delegate/rewrites/FILE.cc."""

    file: str
    function: str
    needs: tuple[Collection[str], ...]
    """It can find its pattern only if the runtime has an op of each of these groups."""

    def can_apply(self, ops: Collection[str]) -> bool:
        return all(any(op in ops for op in group) for group in self.needs)


_MOVES = [op for op, delegated in DELEGATED_OPS.items() if delegated.family == "moves"]

# They are applied in this order.
REWRITES = (
    Rewrite("clamps", "FuseClamp", (["RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1"],)),
    Rewrite("curves", "FuseCurve", (["MUL"], ["LOGISTIC", "TANH"])),
    Rewrite("normalization", "FuseNormalization", (["MUL"], ["RSQRT"], ["MEAN", "SUM"])),
    Rewrite("matrices", "FuseAttention", (["BATCH_MATMUL"], ["SOFTMAX"])),
    Rewrite("matrices", "ReadFactorsInPlace", (["BATCH_MATMUL"],)),
    Rewrite("moves", "JoinMoves", ([*_MOVES, "BATCH_MATMUL", "STABLEHLO_COMPOSITE"],)),
    Rewrite(
        "padding",
        "FusePadding",
        (["PAD", "PADV2"], ["CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D"]),
    ),
)

# Only x86_64 has the products that this rewrite serves.
FUSE_EPILOGUE = Rewrite(
    "epilogues", "FuseEpilogue", (["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"],)
)
