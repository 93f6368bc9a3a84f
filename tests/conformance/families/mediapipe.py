"""The custom ops of MediaPipe's models. The first case of each op is like those models' nodes."""

import struct
from array import array

import numpy as np
from flatbuffers import flexbuffers

from conformance import mediapipe_ops
from conformance.case import Version, cases, one_op
from conformance.operands import fed, result

# These ops store the values of the C API, which for padding are not those of the schema.
SAME, VALID = 1, 2
RELU, RELU6, TANH = 1, 3, 4
SECOND = Version(2, "the only version that MediaPipe runs on a CPU")
OTHER_KINDS = ("float16", "qint8")
NOT_AS_MEDIAPIPE = "sized as declared"
"""Cases with these words in their names declare an output's size that MediaPipe would override."""


def computed(op, name, inputs, expected, options, version=None):
    expected = [values.astype(np.float32) for values in expected]
    outputs = [result("float32", values.shape) for values in expected]
    return one_op(op, name, inputs, outputs, version, CustomOptions=options).but(expected=expected)


def faulty(op, fault, inputs, options, version=None, shapes=((1, 2, 2, 1),)):
    outputs = [result("float32", shape) for shape in shapes]
    return one_op(op, fault, inputs, outputs, version, CustomOptions=options).but(invalid=fault)


def of_other_types(op, draw, input_shapes, output_shapes, options, version=None):
    for kind in OTHER_KINDS:
        inputs = [draw(kind, shape) for shape in input_shapes]
        outputs = [result(kind, shape) for shape in output_shapes]
        yield one_op(op, kind, inputs, outputs, version, CustomOptions=options)


def convolution_options(padding=SAME, strides=(2, 2)):
    return struct.pack("<3i", padding, strides[1], strides[0])


@cases("Convolution2DTransposeBias")
def transposed_convolutions(op, draw):
    def convolution(name, shape, window, strides, sides, padding=SAME, filters=3, is_fed=False):
        weights = draw("float32", (filters, *window, shape[3])).constant(not is_fed)
        inputs = [draw("float32", shape), weights, draw("float32", (filters,)).constant(not is_fed)]
        values = [each.values for each in inputs]
        expected = mediapipe_ops.transpose_convolution(*values, strides, sides)
        return computed(op, name, inputs, [expected], convolution_options(padding, strides))

    yield convolution("doubling", (1, 4, 6, 16), (2, 2), (2, 2), (8, 12), filters=1)
    yield convolution("overlapping", (2, 4, 2, 7), (4, 3), (2, 2), (8, 4))
    yield convolution("uneven strides", (1, 3, 5, 5), (5, 3), (3, 1), (9, 5))
    yield convolution("odd sides", (1, 3, 5, 2), (4, 3), (2, 2), (5, 9))
    yield convolution(f"odd sides, {NOT_AS_MEDIAPIPE}", (1, 3, 5, 2), (4, 3), (2, 2), (6, 10))
    yield convolution("valid", (1, 3, 2, 9), (3, 2), (2, 1), (7, 3), VALID)
    yield convolution(f"valid, {NOT_AS_MEDIAPIPE}", (1, 3, 2, 1), (3, 3), (2, 3), (8, 8), VALID)
    yield convolution("with gaps", (1, 2, 3, 3), (1, 2), (2, 3), (3, 8))
    yield convolution("fed weights", (1, 2, 2, 4), (3, 3), (2, 2), (4, 4), is_fed=True)
    yield convolution("empty", (0, 2, 2, 3), (2, 2), (2, 2), (4, 4))

    shapes, usual = [(1, 1, 1, 3), (1, 2, 2, 3), (1,)], convolution_options()
    yield from of_other_types(op, draw, shapes, [(1, 2, 2, 1)], usual)
    image, weights, bias = (draw("float32", shape) for shape in shapes)
    fitting = [image, weights.constant(), bias.constant()]
    yield faulty(op, "the padding is unknown", fitting, convolution_options(0))
    yield faulty(op, "a stride is 0", fitting, convolution_options(strides=(0, 2)))
    yield faulty(op, "the options are cut short", fitting, usual[:10])
    yield faulty(op, "the channels differ", [draw("float32", (1, 1, 1, 2)), *fitting[1:]], usual)
    yield faulty(op, "the image is flat", [draw("float32", (1, 3)), *fitting[1:]], usual)
    long_bias = draw("float32", (2,)).constant()
    yield faulty(op, "the bias is too long", [*fitting[:2], long_bias], usual)


def pool_options(window=(2, 2), strides=None, padding=SAME, activation=0):
    strides = strides or window
    return struct.pack("<6i16x", padding, *strides[::-1], *window[::-1], activation)


BAD_WINDOWS = {
    "the padding is unknown": pool_options(padding=3),
    "a stride is negative": pool_options(strides=(2, -2)),
    "the window is empty": pool_options((0, 2), (2, 2)),
    "the window is too large": pool_options((2**31 - 1, 2**31 - 1)),
    "there are no options": b"",
}


@cases("MaxPoolingWithArgmax2D")
def maxima(op, draw):
    def pool(name, source, window, strides, padding=SAME, activation=0):
        values, places = mediapipe_ops.max_pooling(source.values, window, strides, padding == SAME)
        if activation:
            values = values.clip(0, {RELU: None, RELU6: 6}[activation])
        options = pool_options(window, strides, padding, activation)
        return computed(op, name, [source], [values, places], options).but(exact=True)

    yield pool("halving", draw("float32", (1, 6, 8, 5)), (2, 2), (2, 2))
    yield pool("odd sides", draw("float32", (2, 5, 7, 3), -9, -1), (2, 3), (2, 3))
    yield pool("overlapping", draw("float32", (1, 5, 6, 2)), (3, 4), (2, 1))
    yield pool("valid", draw("float32", (1, 7, 5, 19)), (3, 2), (3, 2), VALID)
    yield pool("with gaps", draw("float32", (1, 5, 7, 1)), (1, 2), (3, 3))
    yield pool("wider than the image", draw("float32", (1, 2, 3, 2)), (5, 6), (1, 1))
    yield pool("ties", fed(draw("int32", (1, 6, 6, 4), 0, 1).values, "float32"), (3, 3), (3, 3))
    for name, activation in {"ReLU": RELU, "ReLU6": RELU6}.items():
        source = draw("float32", (1, 4, 4, 9), -20, 10)
        yield pool(f"with {name}", source, (2, 2), (2, 2), activation=activation)
    yield pool("empty", draw("float32", (0, 4, 4, 2)), (2, 2), (2, 2))

    shapes = [(1, 2, 2, 1)] * 2
    yield from of_other_types(op, draw, [(1, 4, 4, 1)], shapes, pool_options())
    bad_options = BAD_WINDOWS | {"the activation is tanh": pool_options(activation=TANH)}
    for fault, options in bad_options.items():
        yield faulty(op, fault, [draw("float32", (1, 4, 4, 1))], options, shapes=shapes)
    yield faulty(op, "the image is flat", [draw("float32", (4, 4))], pool_options(), shapes=shapes)


@cases("MaxUnpooling2D")
def scattered_maxima(op, draw):
    def unpool(name, shape, window, margin=0.1, **options):
        whole = draw("int32", shape, 0, window[0] * window[1] - 1).values
        inputs = [draw("float32", shape), fed(whole + margin, "float32")]
        expected = mediapipe_ops.max_unpooling(*(each.values for each in inputs), window)
        return computed(op, name, inputs, [expected], pool_options(window, **options))

    yield unpool("doubling", (1, 3, 4, 5), (2, 2)).but(exact=True)
    yield unpool("uneven", (2, 2, 3, 19), (3, 2), padding=VALID).but(exact=True)
    yield unpool("whole places", (1, 2, 2, 3), (1, 4), margin=0).but(exact=True)
    yield unpool("an activation", (1, 2, 2, 3), (2, 2), activation=RELU).but(exact=True)
    yield unpool("empty", (0, 2, 2, 3), (2, 2))

    shape, usual = (1, 1, 1, 1), pool_options()
    yield from of_other_types(op, draw, [shape, shape], [(1, 2, 2, 1)], usual)
    value = draw("float32", shape)
    bad_options = BAD_WINDOWS | {"the windows overlap": pool_options(strides=(1, 1))}
    for fault, options in bad_options.items():
        yield faulty(op, fault, [value, fed(np.zeros(shape, np.float32))], options)
    for place in (-1, 4, np.nan):
        yield faulty(op, f"a place is {place}", [value, fed(np.full(shape, place, "f"))], usual)
    yield faulty(op, "the shapes differ", [value, fed(np.zeros((1, 1, 1, 2), np.float32))], usual)


FRAME = {
    "subset_idxs": array("i", [1, 4, 6, 7, 10]),
    "left_rotation_idx": 1,
    "right_rotation_idx": 7,
    "target_rotation_radians": 0.0,
    "output_height": 16,
    "output_width": 16,
    "scale_x": 1.5,
    "scale_y": 1.5,
}


@cases("Landmarks2TransformMatrix")
def frames(op, draw):
    def frame(name, count=12, **changes):
        landmarks, options = draw("float32", (1, count, 3), 0, 48), FRAME | changes
        expected = mediapipe_ops.landmarks_to_matrix(landmarks.values, options)
        return computed(op, name, [landmarks], [expected], options, SECOND).but(tolerance=1e-5)

    yield frame("a square")
    yield frame("an oblong", output_height=5, output_width=24, scale_x=0.7, scale_y=2)
    yield frame("turned", target_rotation_radians=-2.1, scale_y=1.1)
    yield frame("two landmarks", subset_idxs=array("i", [11, 0]))
    yield frame("one landmark", subset_idxs=array("i", [3]))
    yield frame("many landmarks", 468, subset_idxs=array("i", range(5, 468, 7)))
    yield frame("no line to level", right_rotation_idx=1)

    shapes = [(1, 4, 4)]
    yield from of_other_types(op, draw, [(1, 12, 3)], shapes, FRAME, SECOND)
    bad_options = {
        "a framed landmark does not exist": FRAME | {"subset_idxs": array("i", [1, 12])},
        "a framed landmark is negative": FRAME | {"subset_idxs": [1, -1]},
        "nothing is framed": FRAME | {"subset_idxs": array("i")},
        "the line's end does not exist": FRAME | {"right_rotation_idx": 2**32},
        "the crop is empty": FRAME | {"output_width": 0},
        "a scale is negative": FRAME | {"scale_y": -1.0},
        "the angle is text": FRAME | {"target_rotation_radians": "up"},
        "the options are cut short": bytes(flexbuffers.Dumps(FRAME))[60:],
        "there are no options": b"",
    }
    for fault, options in bad_options.items():
        yield faulty(op, fault, [draw("float32", (1, 12, 3))], options, SECOND, shapes)
    for shape in [(1, 12, 2), (2, 12, 3), (1, 36)]:
        yield faulty(op, f"the shape is {shape}", [draw("float32", shape)], FRAME, SECOND, shapes)


def matrix_of(draw, x_row, y_row):
    """Each row has the factors of x and y, and a shift. What the ops must not read is random."""
    matrix = draw("float32", (1, 4, 4))
    matrix.values[0][np.ix_([0, 1], [0, 1, 3])] = [x_row, y_row]
    return matrix


@cases("TransformTensorBilinear")
def crops(op, draw):
    def crop(name, shape, sides, x_row, y_row):
        inputs = [draw("float32", shape), matrix_of(draw, x_row, y_row)]
        expected = mediapipe_ops.transform_image(*(each.values for each in inputs), sides)
        options = {"output_height": sides[0], "output_width": sides[1]}
        return computed(op, name, inputs, [expected], options, SECOND).but(tolerance=1e-5)

    yield crop("tilted", (1, 12, 12, 8), (4, 4), (1.1, -0.4, 4.2), (0.4, 1.1, 2.3))
    yield crop("over every edge", (1, 5, 7, 3), (9, 11), (0.83, 0.11, -1.4), (-0.13, 0.9, -0.73))
    yield crop("exactly on the edges", (1, 3, 4, 19), (4, 5), (1, 0, 0), (0, 1, 0))
    yield crop("mirrored", (1, 4, 6, 1), (6, 4), (0, -1, 6), (1, 0, 0))
    yield crop("one pixel", (1, 1, 1, 2), (2, 3), (0, 0, 0.5), (0, 0, 0.5))
    yield crop("far away", (1, 3, 3, 2), (2, 2), (1, 0, 1e30), (0, 1, -1e30))
    yield crop("empty", (1, 3, 3, 0), (2, 2), (1, 0, 0), (0, 1, 0))

    shapes, usual = [(1, 3, 3, 1), (1, 4, 4)], {"output_height": 2, "output_width": 2}
    yield from of_other_types(op, draw, shapes, [(1, 2, 2, 1)], usual, SECOND)
    image, matrix = (draw("float32", shape) for shape in shapes)
    yield faulty(op, "the sizes differ", [image, matrix], usual | {"output_width": 3}, SECOND)
    yield faulty(op, "there are no options", [image, matrix], b"", SECOND)
    yield faulty(op, "the matrix is small", [image, draw("float32", (1, 3, 3))], usual, SECOND)
    yield faulty(op, "there are two images", [draw("float32", (2, 3, 3, 1)), matrix], usual, SECOND)


@cases("TransformLandmarks")
def moved_landmarks(op, draw):
    names = {(1, 71, 2): "in a plane", (1, 5, 3): "in space", (1, 0, 2): "empty"}
    for shape, name in names.items():
        inputs = [draw("float32", shape), draw("float32", (1, 4, 4))]
        expected = mediapipe_ops.transform_landmarks(*(each.values for each in inputs))
        yield computed(op, name, inputs, [expected], b"", SECOND).but(tolerance=1e-5)

    yield from of_other_types(op, draw, [(1, 5, 2), (1, 4, 4)], [(1, 5, 2)], b"", SECOND)
    bad_shapes = [[(1, 5, 4), (1, 4, 4)], [(2, 5, 2), (1, 4, 4)], [(1, 5, 2), (1, 2, 4)]]
    for shapes in bad_shapes:
        inputs = [draw("float32", shape) for shape in shapes]
        yield faulty(op, f"the shapes are {shapes}", inputs, b"", SECOND, shapes[:1])
