"""Pooling, normalisation and resizing: the ops that work on an image without weights."""

from itertools import product

import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, QUANTIZED, constant, fed, result
from conformance.tolerances import Allowance

SAME, VALID = tflite.Padding.SAME, tflite.Padding.VALID
RELU6, TANH = tflite.ActivationFunctionType.RELU6, tflite.ActivationFunctionType.TANH
EXCEPTIONS = [
    Allowance(
        "RESIZE_BILINEAR",
        "qint8 to [40, 56], AlignCorners",
        "The reference rounds the ratio of the sizes to 10 bits, and so drifts across a row",
        steps=4,
        only_xnnpack=True,
    )
]
WINDOWS = {
    "overlapping": ((2, 7, 6, 19), (3, 3), (2, 2), SAME),
    "uneven": ((1, 9, 5, 3), (2, 4), (3, 1), VALID),
    "global": ((2, 5, 7, 33), (5, 7), (1, 1), VALID),
    "as large as the image, padded": ((1, 3, 4, 5), (3, 4), (1, 1), SAME),
    "of hundreds": ((1, 19, 20, 2), (18, 17), (1, 2), VALID),
    "of one": ((1, 4, 5, 2), (1, 1), (2, 2), SAME),
    "wider than the image": ((1, 2, 3, 1), (5, 4), (1, 1), SAME),
    "with no batch": ((0, 4, 4, 2), (2, 2), (2, 2), VALID),
    "with no rows": ((1, 0, 4, 2), (2, 2), (2, 2), SAME),
    "with no channels": ((1, 4, 4, 0), (2, 2), (2, 2), VALID),
}


def pool(op, name, source, window, stride, padding, version=None, activation=0):
    batch, *sides, channels = source.shape
    if padding == VALID:
        sides = [side - size + 1 for side, size in zip(sides, window, strict=True)]
    sides = [-(-side // step) for side, step in zip(sides, stride, strict=True)]
    options = {"Padding": padding, "FusedActivationFunction": activation}
    options |= {"FilterHeight": window[0], "FilterWidth": window[1]}
    options |= {"StrideH": stride[0], "StrideW": stride[1]}
    outputs = [source.like([batch, *sides, channels])]
    return one_op(op, name, [source], outputs, version, Pool2DOptions=options)


@cases("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")
def pools(op, draw):
    versions = {"qint8": Version(2, "int8"), "qint16": Version(3, "int16")}
    versions = {} if op == "L2_POOL_2D" else versions
    for kind in KINDS:
        yield pool(op, kind, draw(kind, (1, 5, 4, 3)), (2, 2), (2, 1), SAME, versions.get(kind))
    for kind in ["float32", *QUANTIZED] if versions else ["float32"]:
        version = versions.get(kind)
        for name, (shape, *window) in WINDOWS.items():
            yield pool(op, f"{kind} {name}", draw(kind, shape), *window, version)
        source = draw(kind, (1, 4, 4, 5))
        yield pool(op, f"{kind} with ReLU6", source, (2, 2), (1, 1), VALID, version, RELU6)

    def activated(name, kind, activation):
        return pool(op, name, draw(kind, (1, 2, 2, 3)), (2, 2), (1, 1), VALID, None, activation)

    yield activated("with tanh", "float32", TANH).but(undefined="it ignores the activation")
    yield activated("int8 with ReLU6", "int8", RELU6).but(undefined="it divides by a scale of 0")


@cases("L2_NORMALIZATION")
def unit_vectors(op, draw):
    def normalized(name, kind, source):
        zero_point = {"qint8": 0, "quint8": 128, "qint16": 0}.get(kind)
        fields = {} if zero_point is None else {"scale": 1 / 128, "zero_point": zero_point}
        version = Version(2, "int8") if kind == "qint8" else None
        outputs = [result(kind, source.shape, **fields)]
        return one_op(op, name, [source], outputs, version, L2NormOptions={})

    for kind in KINDS:
        yield normalized(kind, kind, draw(kind, (2, 3, 7)))
    shapes = [
        (1,),
        (37,),
        (2, 1, 3, 17),
        (0, 4),
        (4, 0),
        (2, 1, 2, 1, 3),
        (1, 2, 1, 2, 1, 67),
        (2, 1, 1, 2, 1),
    ]
    for kind, shape in product(("float32", "qint8", "quint8"), shapes):
        yield normalized(f"{kind} {shape}", kind, draw(kind, shape))
    for shape in [(2, 5), (1, 1, 1, 2, 5)]:
        yield normalized(f"zeros {shape}", "float32", draw("float32", shape, 0, 0))
        yield normalized(f"qint8 zeros {shape}", "qint8", draw("qint8", shape, 5, 5, zero_point=5))
    yield normalized("a scalar", "float32", draw("float32", ())).but(invalid="it has no axis")


@cases("LOCAL_RESPONSE_NORMALIZATION")
def local_responses(op, draw):
    def normalized(name, source, radius=2, beta=0.75):
        options = {"Radius": radius, "Bias": 1.5, "Alpha": 0.3, "Beta": beta}
        table = {"LocalResponseNormalizationOptions": options}
        return one_op(op, name, [source], [source.like()], **table)

    for kind in KINDS:
        yield normalized(kind, draw(kind, (1, 2, 3, 7)))
    for radius, beta in product((0, 3, 20), (0.5, 1.0)):
        source = draw("float32", (2, 1, 3, 9))
        yield normalized(f"radius {radius}, beta {beta}", source, radius, beta)
    for shape in [(0, 2, 2, 3), (1, 2, 2, 0)]:
        yield normalized(f"empty {shape}", draw("float32", shape))


@cases("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
def resized(op, draw):
    is_bilinear = op == "RESIZE_BILINEAR"
    table = "ResizeBilinearOptions" if is_bilinear else "ResizeNearestNeighborOptions"

    def version_of(kind, mode):
        if kind == "qint16":
            return Version(4, "int16")
        if mode == "HalfPixelCenters" or (mode and not is_bilinear):
            return Version(3, "half-pixel centres" if is_bilinear else "both sampling options")
        return Version(2, "int8") if kind == "qint8" else None

    def resize(name, kind, shape, size, mode=None):
        source = draw(kind, shape)
        outputs = [source.like([shape[0], *size.values.tolist(), shape[3]])]
        options = {table: {mode: True} if mode else {}}
        return one_op(op, name, [source, size], outputs, version_of(kind, mode), **options)

    for kind in KINDS:
        yield resize(kind, kind, (1, 3, 4, 2), constant([5, 7]))
    modes = (None, "AlignCorners", "HalfPixelCenters")
    kinds = ["float32", *QUANTIZED] if is_bilinear else ["float32", *QUANTIZED, "float16"]
    for kind, mode in product(kinds, modes):
        for size in ([10, 14], [40, 56], [3, 11], [1, 1]):
            name = f"{kind} to {size}, {mode or 'plain'}"
            yield resize(name, kind, (2, 5, 7, 8), constant(size), mode)
    for kind, mode in product(kinds, modes):
        yield resize(
            f"{kind}, one pixel, {mode or 'plain'}", kind, (1, 1, 1, 3), constant([3, 2]), mode
        )
    for kind in ["float32"] if is_bilinear else ["float32", "int32"]:
        yield resize(f"{kind}, a fed size", kind, (1, 1, 3, 19), fed([4, 2]))
        yield resize(f"{kind}, empty", kind, (0, 2, 2, 3), constant([4, 4]))
        yield resize(f"{kind}, no channels", kind, (1, 2, 2, 0), constant([4, 4]))
        no_pixels = resize(f"{kind}, from no pixels", kind, (1, 0, 2, 1), constant([3, 3]))
        yield no_pixels.but(invalid="the image has no pixels")

        source = draw(kind, (1, 3, 5, 2))
        outputs, both = [source.like((1, 7, 4, 2))], {table: dict.fromkeys(modes[1:], True)}
        version = version_of(kind, "HalfPixelCenters")
        inputs = [source, constant([7, 4])]
        yield one_op(op, f"{kind}, both modes", inputs, outputs, version, **both)
        one_side = one_op(op, f"{kind}, one side", [source, constant([7])], outputs, **{table: {}})
        yield one_side.but(invalid="the size has no width")
