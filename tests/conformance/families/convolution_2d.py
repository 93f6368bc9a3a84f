"""Convolution over height and width: ordinary, depthwise and transposed."""

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import fed
from conformance.weighted import bias, real, result_for, stored_as, weights

ORDINARY, DEPTHWISE, TRANSPOSED = "CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"
SAME, VALID = tflite.Padding.SAME, tflite.Padding.VALID
RELU = tflite.ActivationFunctionType.RELU
WINDOW = (3, 2)
USUAL_BIAS = {"float32": "float32", "float16": "float16", "qint16": "int64"}
INT32_SUMS = {"bias_type": "int32", "QuantizedBiasType": tflite.TensorType.INT32}
INT64_SUMS = {"QuantizedBiasType": tflite.TensorType.INT64}

# Float inputs are rounded to 8 bits. This share of the peak is tighter than the usual rule.
ROUNDED_INPUTS = 0.02


def taps(wide, stride, dilation, padding):
    """Yield for the height and the width which pairs of positions each tap of the filter joins."""
    for size, window, step, spread in zip(wide, WINDOW, stride, dilation, strict=True):
        extent = (window - 1) * spread + 1
        narrow = -(-(size if padding == SAME else size - extent + 1) // step)
        before = max((narrow - 1) * step + extent - size, 0) // 2
        positions, tap, sources = np.ogrid[:narrow, :window, :size]
        yield (positions * step + tap * spread - before == sources).astype(float)


def convolve(op, images, kernel, down, across):
    if op == TRANSPOSED:
        return np.einsum("ypi,xqj,byxc,upqc->biju", down, across, images, kernel, optimize=True)
    kernel = kernel.transpose(3, 1, 2, 0) if op == DEPTHWISE else kernel
    groups = images.shape[3] // kernel.shape[3]
    images = images.reshape(*images.shape[:3], groups, kernel.shape[3])
    kernel = kernel.reshape(groups, -1, *kernel.shape[1:])
    sums = np.einsum("ypi,xqj,bijgc,gupqc->byxgu", down, across, images, kernel, optimize=True)
    return sums.reshape(*sums.shape[:3], groups * kernel.shape[1])


def convolution(
    op,
    draw,
    kind,
    layout,
    version=None,
    note="",
    *,
    wide=(5, 6),
    stride=(1, 1),
    dilation=(1, 1),
    padding=SAME,
    batch=2,
    channels=3,
    units=6,
    bias_type="usual",
    scale=None,
    is_shape_fed=False,
    **options,
):
    """`wide` is the size of the input, or of a transposed convolution's output."""
    shape, axis = ((1, *WINDOW, units), 3) if op == DEPTHWISE else ((units, *WINDOW, 3), 0)
    kernel = weights(draw, layout, shape, axis, zero_points=layout.startswith("uint8"))
    kernel = kernel if scale is None else kernel.changed(scale=scale)
    down, across = taps(wide, stride, dilation, padding)
    sides = (len(down), len(across)) if op == TRANSPOSED else wide
    source = draw(kind, (batch, *sides, channels))
    bias_type = USUAL_BIAS.get(kind, "int32") if bias_type == "usual" else bias_type
    offsets = bias(draw, bias_type, source, kernel, units)

    reals = convolve(op, real(source), real(kernel), down, across)
    reals += real(offsets) if offsets else 0
    reals = np.maximum(reals, 0) if options.get("FusedActivationFunction") else reals
    answer = result_for(kind, reals.shape, peak=12)

    options |= {"Padding": padding, "StrideH": stride[0], "StrideW": stride[1]}
    if op == TRANSPOSED:
        inputs = [fed(reals.shape).constant(not is_shape_fed), kernel, source]
        table = {"TransposeConvOptions": options}
    else:
        inputs = [source, kernel]
        options |= {"DilationHFactor": dilation[0], "DilationWFactor": dilation[1]}
        depthwise = {"DepthwiseConv2DOptions": options | {"DepthMultiplier": units // channels}}
        table = depthwise if op == DEPTHWISE else {"Conv2DOptions": options}
    inputs += [offsets] if offsets else []
    name = f"{kind} by {layout}, {note}".removesuffix(", ")
    case = one_op(op, name, inputs, [answer], version, **table)
    # With int16 the reference may be a step from the truth, and only it can say which way.
    is_known = (kind, layout[:4]) != ("qint16", "int8") or (op, bias_type) == (DEPTHWISE, "int32")
    expected = [stored_as(answer, reals)] if is_known else None
    return case.but(expected=expected, tolerance=ROUNDED_INPUTS if "/" in layout else None)


VERSIONS = {
    ORDINARY: (
        ("float32", "float32", "float32", {}),
        ("int8 weights for floats", "float32", "int8/tensor", {}),
        ("int8", "qint8", "int8/channel", {}),
        ("int16", "qint16", "int8/channel", {}),
        ("a scale for each channel, for floats", "float32", "int8/channel", {}),
        ("groups", "float32", "float32", {"channels": 6}),
        ("int4 weights", "qint8", "int4/channel", {}),
        ("an int32 bias for int16", "qint16", "int8/channel", INT32_SUMS),
    ),
    DEPTHWISE: (
        ("float32", "float32", "float32", {}),
        ("dilation", "float32", "float32", {"dilation": (2, 3)}),
        ("int8", "qint8", "int8/channel", {}),
        ("int8 weights for floats", "float32", "int8/tensor", {"channels": 1, "units": 1}),
        ("int16", "qint16", "int8/channel", {}),
        ("a scale for each channel, for floats", "float32", "int8/channel", {"stride": (2, 2)}),
        ("int4 weights", "qint8", "int4/channel", {}),
    ),
    TRANSPOSED: (
        ("float32", "float32", "float32", {"bias_type": None}),
        ("int8", "qint8", "int8/channel", {"bias_type": None}),
        ("a bias", "float32", "float32", {}),
        ("an activation", "float32", "float32", {"FusedActivationFunction": RELU}),
        ("an int32 bias for int16", "qint16", "int8/channel", INT32_SUMS),
    ),
}


@cases(ORDINARY, DEPTHWISE, TRANSPOSED)
def types(op, draw):
    for number, (added, kind, layout, more) in enumerate(VERSIONS[op], 1):
        yield convolution(op, draw, kind, layout, Version(number, added), added, **more)
    for kind in ("float32", "qint8", "qint16"):
        for layout in ("int8/tensor", "int4/tensor", "int4/channel"):
            yield convolution(op, draw, kind, layout)
    yield convolution(op, draw, "quint8", "uint8/tensor")
    yield convolution(op, draw, "float16", "float16")
    yield convolution(op, draw, "float16", "float16", note="float32 bias", bias_type="float32")
    yield convolution(op, draw, "qint16", "int8/tensor", note="int32 bias", bias_type="int32")
    yield convolution(op, draw, "qint16", "int8/channel", note="no bias", bias_type=None)
    yield convolution(op, draw, "float32", "int8/channel", note="equal scales", scale=[0.01] * 6)


@cases(ORDINARY, DEPTHWISE, TRANSPOSED)
def shapes(op, draw):
    """The last layout of each op runs on a kernel of ours."""
    own = {ORDINARY: "int4/channel", DEPTHWISE: "int8/tensor", TRANSPOSED: "int8/tensor"}[op]
    variants = {
        "strided": {"stride": (2, 3), "wide": (6, 7), "FusedActivationFunction": RELU},
        "strided, valid": {"stride": (3, 2), "wide": (7, 9), "padding": VALID},
        "empty": {"batch": 0},
    }
    if op == TRANSPOSED:
        variants["fed shape"] = {"stride": (2, 2), "is_shape_fed": True}
    else:
        variants["dilated"] = {"dilation": (2, 3), "stride": (1, 2)}
        variants["groups"] = {"channels": 6}
    for note, more in variants.items():
        for kind, layout in (
            ("float32", "float32"),
            ("qint8", "int8/channel"),
            ("float32", "int8/channel"),
            ("float32", own),
        ):
            yield convolution(op, draw, kind, layout, note=note, **more)
    yield convolution(op, draw, "float32", own, note="many pixels", wide=(9, 8), batch=1)


@cases(ORDINARY)
def groups_with_one_scale(op, draw):
    case = convolution(op, draw, "float32", "int8/tensor", note="groups", channels=6)
    yield case.but(invalid="groups of float inputs need a scale for each channel")


@cases(TRANSPOSED)
def wide_sums(op, draw):
    for bias_type in ("int64", None):
        more = INT64_SUMS | {"bias_type": bias_type, "stride": (2, 2)}
        yield convolution(op, draw, "qint16", "int8/channel", note=f"bias {bias_type}", **more)
