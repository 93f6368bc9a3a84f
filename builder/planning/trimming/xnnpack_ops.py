"""The ops that the XNNPACK delegate can take, and what each needs of XNNPACK.

XNNPACK reaches its microkernels only through "configs". Most are named TYPE_OPERATION, such as
f32_vadd. configs/toolchain/xnnpack.json lists them all.
"""

# These are the ways in which XNNPACK spells each type, in the names of configs and operators.
TYPE_SPELLINGS = {
    "float32": ("f32",),
    "int8": ("qs8", "qs8_qc8w", "s8"),
    "uint8": ("qu8", "u8"),
    "float16": ("f16", "f16_f32acc"),
}

_CONVOLUTION = ("gemm", "gemm_nr2", "dwconv", "vmulcaddc")
_REDUCTION = ("rsum", "rdsum")

# An op that computes needs a config for each of its operations, in each of its types.
OPERATIONS: dict[str, tuple[str, ...]] = {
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
}

# On int8 or uint8, these ops need further configs, which are named here in full. They fill a
# look-up table from a reference kernel, or they pass through float.
_LOOKUP_TABLE = ("unary_reference", "x8_lut")
_THROUGH_FLOAT = ("s32_to_f32_cvt", "f32_to_qs8_cvt", "f32_to_qu8_cvt")
QUANTIZED_CONFIGS: dict[str, tuple[str, ...]] = {
    "ELU": _LOOKUP_TABLE,
    "LOGISTIC": _LOOKUP_TABLE,
    "MAX_POOL_2D": _LOOKUP_TABLE,
    "MEAN": _THROUGH_FLOAT,
    "QUANTIZE": _LOOKUP_TABLE,
    "SUM": _THROUGH_FLOAT,
    "TANH": _LOOKUP_TABLE,
}

# These ops only move bytes, so the same configs serve every type.
BYTE_MOVING_CONFIGS: dict[str, tuple[str, ...]] = {
    "ASSIGN_VARIABLE": (),
    "CONCATENATION": (),
    "DEPTH_TO_SPACE": ("transpose",),
    "PAD": ("xx_fill", "xx_pad"),
    "READ_VARIABLE": (),
    "RESHAPE": (),
    "SLICE": (),
    "SPACE_TO_DEPTH": ("transpose",),
    "SPLIT": (),
    "STRIDED_SLICE": (),
    "TRANSPOSE": ("transpose",),
    "VAR_HANDLE": (),
}

# DENSIFY is no node of its own to XNNPACK. It marks sparse weights, for which XNNPACK runs these
# operations with the channels first.
SPARSE_OPERATIONS = (
    "spmm",
    "spmm2",
    "spmm4",
    "dwconv2d_chw",
    "conv_hwc2chw_3x3c3s2",
    "ibilinear_chw",
    *_REDUCTION,
)

# The delegate also knows MediaPipe's two pooling ops, but it numbers a window's places otherwise.
DELEGATED_CUSTOM_OP = "Convolution2DTransposeBias"

# A float32 graph that runs in float16 converts its tensors at the edges.
HALF_PRECISION_CONFIGS = ("f16_to_f32_cvt", "f32_to_f16_cvt", "f16_to_qs8_cvt", "qs8_to_f16_cvt")
