"""Dense layers and matrix products."""

from dataclasses import replace

import numpy as np
import tflite
from flatbuffers import flexbuffers

from conformance.case import Version, cases, one_op
from conformance.operands import result
from conformance.weighted import bias, real, result_for, stored_as, weights

ACTIVATIONS = tflite.ActivationFunctionType
ASYMMETRIC = {"AsymmetricQuantizeInputs": True}
USUAL_BIAS = {"float32": "float32", "float16": "float16", "qint16": "int64"}

# Float inputs are rounded to 8 bits. These shares of the peak are tighter than the usual rule.
ROUNDED_ALIKE = 0.002
ROUNDED_OTHERWISE = 0.02


def dense(draw, name, source, kernel, version=None, *, bias_type="usual", output=None, **options):
    """`output` is a kind, and is the input's by default."""
    units, depth = kernel.shape
    kind = ("q" if source.tensor.scale else "") + source.tensor.type
    bias_type = USUAL_BIAS.get(kind, "int32") if bias_type == "usual" else bias_type
    shape = source.shape[:-1] if options.get("KeepNumDims") else (source.values.size // depth,)
    answer = result_for(output or kind, (*shape, units), peak=3 * depth**0.5)
    inputs = [source, kernel, bias(draw, bias_type, source, kernel, units)]
    case = one_op("FULLY_CONNECTED", name, inputs, [answer], version, FullyConnectedOptions=options)
    return case.but(tolerance=ROUNDED_OTHERWISE)


def layer(draw, kind, layout, version=None, note="", shape=(3, 37), units=5, **more):
    kernel = weights(draw, layout, (units, shape[-1]))
    return dense(draw, f"{kind} by {layout}{note}", draw(kind, shape), kernel, version, **more)


@cases("FULLY_CONNECTED")
def versions(op, draw):
    int32_sums = {"bias_type": "int32", "QuantizedBiasType": tflite.TensorType.INT32}
    for number, added, kind, layout, more in (
        (3, "int8 weights for floats", "float32", "int8/tensor", {}),
        (4, "int8", "qint8", "int8/tensor", {}),
        (5, "keep_num_dims", "float32", "float32", {"shape": (2, 3, 7), "KeepNumDims": True}),
        (6, "no bias", "float32", "float32", {"bias_type": None}),
        (7, "int16", "qint16", "int8/tensor", {}),
        (9, "asymmetric inputs", "float32", "int8/tensor", ASYMMETRIC),
        (10, "int4 weights", "qint8", "int4/tensor", {}),
        (11, "an int32 bias for int16", "qint16", "int8/channel", int32_sums),
        (12, "a scale for each channel, for floats", "float32", "int8/channel", ASYMMETRIC),
        (13, "int4 weights for int16", "qint16", "int4/channel", {}),
        (14, "int2 weights", "qint8", "int2/channel", {}),
        (15, "int16 weights", "qint16", "int16/channel", {}),
    ):
        yield layer(draw, kind, layout, Version(number, added), f", {added}", **more)
    yield layer(draw, "float32", "float32", Version(1, "float32"))


@cases("FULLY_CONNECTED")
def types(op, draw):
    for kind, layouts in {
        "float32": "int8/channel int4/tensor int4/channel int2/tensor int2/channel float16",
        "qint8": "int8/channel int4/channel int2/tensor int16/tensor",
        "qint16": "int8/channel int4/tensor int2/channel int16/tensor",
    }.items():
        for layout in layouts.split():
            yield layer(draw, kind, layout)
    for output in ("quint8", "qint16"):
        kernel = weights(draw, "uint8/tensor", (5, 37), zero_points=True)
        yield dense(draw, f"quint8 to {output}", draw("quint8", (3, 37)), kernel, output=output)
    kernel = weights(draw, "int8/tensor", (5, 37), zero_points=True)
    yield dense(draw, "int8 weights with a zero point", draw("qint8", (3, 37)), kernel)
    case = dense(draw, "floats by weights with a zero point", draw("float32", (3, 37)), kernel)
    yield case.but(invalid="weights that meet floats have a zero point")


@cases("FULLY_CONNECTED")
def half_precision(op, draw):
    """The reference runs these only through XNNPACK, so NumPy says what is right."""
    for layout in ("float16", "int8/channel", "int4/tensor"):
        for bias_type in ("float16", "float32", None):
            source, kernel = draw("float16", (3, 37)), weights(draw, layout, (5, 37))
            offsets = bias(draw, bias_type, source, kernel, 5)
            reals = real(source) @ real(kernel).T + (real(offsets) if offsets else 0)
            name, answer = f"float16 by {layout}, bias {bias_type}", result("float16", (3, 5))
            case = one_op(op, name, [source, kernel, offsets], [answer], FullyConnectedOptions={})
            yield case.but(expected=[stored_as(answer, reals)], tolerance=ROUNDED_OTHERWISE)


@cases("FULLY_CONNECTED")
def shapes_and_options(op, draw):
    for layout in ("int8/channel", "int4/channel", "int4/tensor"):
        yield layer(draw, "float32", layout, note=", 70 rows of 300", shape=(70, 300), units=6)
    case = layer(draw, "float32", "int8/channel", note=", rounded alike", **ASYMMETRIC)
    yield case.but(tolerance=ROUNDED_ALIKE)
    for kind, layout in (("float32", "float32"), ("float32", "int8/channel")):
        yield layer(draw, kind, layout, note=", empty", shape=(0, 8))
    kernel = weights(draw, "int8/channel", (5, 6))
    yield dense(draw, "rows cut across axes", draw("float32", (2, 3, 4)), kernel)
    yield dense(draw, "all zeros", draw("float32", (2, 6), 0, 0), kernel)
    yield dense(draw, "fed weights", draw("float32", (2, 6)), kernel.constant(False))

    for name in ("RELU", "RELU_N1_TO_1", "RELU6", "TANH"):
        options = ASYMMETRIC | {"FusedActivationFunction": getattr(ACTIVATIONS, name)}
        yield layer(draw, "float32", "int8/channel", note=f", {name}", **options)
    relu6 = {"FusedActivationFunction": ACTIVATIONS.RELU6}
    yield layer(draw, "qint8", "int4/channel", note=", RELU6", **relu6)

    for layout in ("int4/tensor", "int8/channel"):
        case = layer(draw, "float32", layout, note=", resized", shape=(2, 3, 32), KeepNumDims=True)
        shapes = [(2, 3, 32), (3, 2, 32), (1, 9, 32)]
        yield case.but(calls=[[draw("float32", shape).values] for shape in shapes])


@cases("FULLY_CONNECTED")
def long_sums(op, draw):
    """These sums do not fit in 32 bits."""
    source = draw("qint16", (2, 700), 30000, 32767)
    for layout in ("int8/tensor", "int8/channel"):
        kernel = weights(draw, layout, (3, 700))
        kernel = replace(kernel, values=draw("int8", kernel.shape, 120, 127).values)
        answer = result_for("qint16", (2, 3), peak=3000)
        options = {"QuantizedBiasType": tflite.TensorType.INT64}
        name = f"long sums by {layout}"
        yield one_op(op, name, [source, kernel, None], [answer], FullyConnectedOptions=options)


@cases("FULLY_CONNECTED")
def blocks(op, draw):
    for size in (32, 64):
        kernel = weights(draw, "int4/block", (6, 128), block=size)
        yield dense(draw, f"int4 in blocks of {size}", draw("float32", (3, 128)), kernel)
    for kind, type_name, zero_points in (
        *(("float32", each, True) for each in ("int2", "int4", "uint4", "int8", "uint8", "int16")),
        ("float16", "int4", False),
        ("qint8", "int4", False),
        ("qint8", "uint8", True),
    ):
        kernel = weights(draw, f"{type_name}/block", (5, 21), 0, zero_points, (2, 8), "float32")
        name = f"{kind} by {type_name} in blocks of 2 by 8"
        version = Version(16, "blocks of any shape")
        yield dense(draw, name, draw(kind, (3, 21)), kernel, version, **ASYMMETRIC)

    kernel = weights(draw, "int4/block", (6, 64), block=32)
    yield dense(draw, "stray scales", draw("float32", (3, 64)), kernel.changed(scale=[1.0] * 12))
    kernel = replace(kernel, block_scales=kernel.block_scales[:5])
    case = dense(draw, "too few scales", draw("float32", (3, 64)), kernel)
    yield case.but(invalid="some blocks have no scale")


@cases("FULLY_CONNECTED")
def quant_specs(op, draw):
    def with_spec(spec, dilation, layout="int2/channel", version=None):
        option = bytes(flexbuffers.Dumps({"spec": spec, "act_dilation": dilation}))
        source, kernel = draw("float32", (3, 64)), weights(draw, layout, (5, 64))
        name = f"{spec} of {layout}, dilated by {dilation}"
        return dense(draw, name, source, kernel, version, QuantSpec=option).but(tolerance=1e-5)

    for spec in ("int2_fp32_int4_e8m0_drq", "cint2_fp32_int4_e8m0_drq"):
        for dilation in (0, 1.5):
            yield with_spec(spec, dilation, version=Version(17, "quant_spec"))
    yield with_spec("unknown", 0).but(invalid="the quant_spec is unknown")
    yield with_spec("unknown", 0, "int8/tensor")


@cases("FULLY_CONNECTED")
def sparse_weights(op, draw):
    for kind, layout, run in (
        ("float32", "float32", 1),
        ("float32", "float32", 4),
        *(
            (kind, f"int8/{each}", 16)
            for kind in ("float32", "qint8")
            for each in ("tensor", "channel")
        ),
    ):
        kernel = weights(draw, layout, (5, 48))
        is_kept = (draw.random.random((5, 48 // run)) < 0.6).repeat(run, axis=1)
        kernel = replace(kernel, values=kernel.values * is_kept).sparse((1, run))
        name = f"{kind} by sparse {layout}, in runs of {run}"
        yield dense(draw, name, draw(kind, (3, 48)), kernel, Version(8, "sparse weights"))


@cases("FULLY_CONNECTED")
def shuffled_weights(op, draw):
    source = draw("quint8", (4, 32), zero_point=128)
    kernel = draw("quint8", (8, 32), 129, 255, scale=1 / 128, zero_point=128).constant()
    inputs = [source, kernel, bias(draw, "int32", source, kernel, 8)]
    outputs = [result_for("qint16", (4, 8), peak=30), source.like()]
    version = Version(2, "shuffled weights")
    case = one_op(
        op, "shuffled", inputs, outputs, version, FullyConnectedOptions={"WeightsFormat": 1}
    )
    case.graphs[0].outputs.pop()  # The second output is scratch memory.
    yield case


def product(draw, kind, layout, left, right, version=None, note="", *, is_fed=False, **options):
    """`left` and `right` are the shapes before either is transposed."""
    turn_left, turn_right = options.get("AdjX"), options.get("AdjY")
    source = draw(kind, _turned(left) if turn_left else left)
    unit_axis = len(right) - (2 if turn_right else 1)
    kernel = weights(draw, layout, _turned(right) if turn_right else right, unit_axis)
    sides = [
        real(side).swapaxes(-1, -2) if is_turned else real(side)
        for side, is_turned in ((source, turn_left), (kernel, turn_right))
    ]
    reals = np.matmul(*sides)
    answer = result_for(kind, reals.shape, peak=3 * left[-1] ** 0.5)
    name = f"{kind}{list(left)} by {layout}{list(right)}{note} {' '.join(options)}".strip()
    inputs = [source, kernel.constant(not is_fed)]
    case = one_op("BATCH_MATMUL", name, inputs, [answer], version, BatchMatMulOptions=options)
    return case.but(expected=[stored_as(answer, reals)], tolerance=ROUNDED_OTHERWISE)


def _turned(shape):
    return (*shape[:-2], shape[-1], shape[-2])


@cases("BATCH_MATMUL")
def products(op, draw):
    usual = (2, 3, 19), (2, 19, 5)
    for number, added, kind, layout, options in (
        (1, "float32", "float32", "float32", {}),
        (2, "int8", "qint8", "int8/tensor", {}),
        (3, "int16", "qint16", "int16/tensor", {}),
        (4, "asymmetric inputs", "float32", "int8/tensor", ASYMMETRIC),
        (5, "a scale for each channel", "float32", "int8/channel", {}),
    ):
        yield product(draw, kind, layout, *usual, Version(number, added), **options)
        for turned in ({"AdjX": True}, {"AdjY": True}, {"AdjX": True, "AdjY": True}):
            yield product(draw, kind, layout, (2, 3, 7), (1, 7, 5), is_fed=True, **turned)
        yield product(draw, kind, layout, (2, 1, 3, 2, 7), (4, 1, 7, 3), **options)
    for kind, layout in (
        ("qint16", "int8/tensor"),
        ("qint16", "int8/channel"),
        ("qint8", "int8/channel"),
        ("float32", "int8/tensor"),
        ("float32", "int4/channel"),
        ("float16", "float16"),
    ):
        yield product(draw, kind, layout, *usual)
    for layout in ("float32", "int8/channel"):
        yield product(draw, "float32", layout, (0, 3, 4), (1, 4, 5))
        yield product(draw, "float32", layout, (2, 0, 4), (2, 4, 5))
    yield product(draw, "float32", "float32", (2, 3, 0), (2, 0, 5), is_fed=True)
    yield product(draw, "float32", "float32", (2, 1, 2, 1, 3, 4), (4, 5))
    yield product(draw, "float16", "float16", (2, 3, 7), (7, 5), is_fed=True, AdjX=True, AdjY=True)
    yield product(draw, "float32", "int8/channel", (70, 9), (9, 2))

    for layout in ("int8/tensor", "int8/channel"):
        case = product(draw, "float32", layout, *usual, note=", resized", **ASYMMETRIC)
        shapes = [(2, 3, 19), (2, 40, 19), (1, 1, 19)]
        yield case.but(calls=[[draw("float32", shape).values] for shape in shapes], expected=None)
    sides = [draw("int8", shape) for shape in usual]
    yield one_op(op, "int8 to int32", sides, [result("int32", (2, 3, 5))])
