"""Writes models with Flex ops into out/. It runs in the TensorFlow image.

Each NAME.npz holds inputs, and what TensorFlow made of them before any conversion.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

ops = tf.raw_ops
random = np.random.default_rng(0)
OUT = Path("out")
OUT.mkdir()


def floats(*shape, low=-1, high=1):
    return random.uniform(low, high, shape).astype(np.float32)


def complexes(*shape):
    return floats(*shape) + 1j * floats(*shape)


def export(*inputs, shapes=None, only_flex=True):
    """Convert a function that returns a list. With `only_flex`, no op becomes a built-in one."""

    def write(function):
        declared = shapes or [each.shape for each in inputs]
        specs = map(tf.TensorSpec, declared, [each.dtype for each in inputs])
        traced = tf.function(function).get_concrete_function(*specs)
        frozen = convert_variables_to_constants_v2(traced, lower_control_flow=False)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
        converter.target_spec.supported_ops = [tf.lite.OpsSet.SELECT_TF_OPS]
        if not only_flex:
            converter.target_spec.supported_ops.append(tf.lite.OpsSet.TFLITE_BUILTINS)
        converter._experimental_allow_all_select_tf_ops = True
        converter._experimental_lower_tensor_list_ops = False
        (OUT / f"{function.__name__}.tflite").write_bytes(converter.convert())
        save_case(function.__name__, inputs, traced(*inputs))

    return write


def save_case(name, inputs, outputs):
    arrays = {f"input_{position}": each for position, each in enumerate(inputs)}
    arrays |= {f"output_{position}": each for position, each in enumerate(outputs)}
    np.savez(OUT / name, **arrays)


SPECIAL = np.array([0, -0.5, np.inf, -np.inf, np.nan], np.float32)


@export(floats(3, 7), floats(5, low=1, high=90), SPECIAL, floats(4).astype(np.float64))
def functions(small, large, special, doubles):
    names = "Acos Asin Asinh Atan Atanh Cosh Erf Erfc Expm1 Log1p Sinh Tan"
    return [
        *(getattr(ops, name)(x=small) for name in names.split()),
        *(layer(features=small) for layer in (ops.Selu, ops.Softplus, ops.Softsign)),
        *(test(x=special) for test in (ops.IsFinite, ops.IsInf, ops.IsNan)),
        ops.Acosh(x=large),
        ops.Softplus(features=large),
        ops.Erf(x=doubles),
    ]


@export(floats(2, 5, 6, 7, 3), floats(2, 9, 8, 3), random.integers(0, 256, (2, 9, 8, 3), np.uint8))
def windows(volume, image, pixels):
    boxes = [[0, 0, 1, 1], [0.1, 0.9, 0.7, 0.2], [-0.3, 0.4, 0.6, 1.4]]
    results = []
    for padding in ("SAME", "VALID"):
        for pool in (tf.nn.max_pool3d, tf.nn.avg_pool3d):
            results.append(pool(volume, [2, 3, 4], [1, 2, 3], padding))
        for source, rates in ((image, [1, 1, 1, 1]), (pixels, [1, 2, 3, 1])):
            sizes, strides = [1, 3, 2, 1], [1, 2, 1, 1]
            results.append(tf.image.extract_patches(source, sizes, strides, rates, padding))
    for method in ("bilinear", "nearest"):
        for source, size in ((image, [4, 5]), (pixels, [1, 3])):
            results.append(tf.image.crop_and_resize(source, boxes, [1, 0, 1], size, method, 0.25))
    return results


@export(np.full((1, 2, 2, 2, 1), np.nan, np.float32))
def unknown_maximum(volume):
    return [tf.nn.max_pool3d(volume, 2, 2, "VALID")]


@export(floats(2, 40, 1, 4, low=-0.1), floats(2, 40, 3, 4, low=0), floats(2, 40, 3, low=0))
def detections(shared_boxes, own_boxes, scores):
    suppress = tf.image.combined_non_max_suppression
    return [
        *suppress(shared_boxes, scores, 4, 10, 0.3, 0.5),
        *suppress(own_boxes, scores, 3, 50, 0.2, 0.9, pad_per_class=True),
        *suppress(shared_boxes, scores, 50, 60, 0.1, clip_boxes=False),
    ]


@export(floats(2, 6, 7, 10), complexes(2, 4, 6, 7), floats(7, 1))
def spectra(signal, spectrum, column):
    names = ("fft", "ifft", "fft2d", "ifft2d", "fft3d", "ifft3d")
    return [
        *(getattr(tf.signal, name)(spectrum) for name in names),
        ops.RFFT(input=signal, fft_length=[10]),
        ops.RFFT(input=signal, fft_length=[7]),
        ops.RFFT2D(input=signal, fft_length=[5, 8]),
        ops.RFFT3D(input=signal, fft_length=[6, 7, 9]),
        ops.IRFFT(input=spectrum, fft_length=[12]),
        ops.IRFFT(input=spectrum, fft_length=[9]),
        ops.IRFFT2D(input=spectrum, fft_length=[6, 13]),
        ops.IRFFT3D(input=spectrum, fft_length=[3, 5, 10]),
        ops.Angle(input=spectrum),
        ops.Conj(input=spectrum),
        ops.Complex(real=signal, imag=column),
    ]


@export(floats(5, 3), shapes=[(None, 3)], only_flex=False)
def lists(rows):
    item = {"element_shape": [3], "element_dtype": tf.float32}
    source = ops.TensorListFromTensor(tensor=rows, element_shape=[3])
    pile = ops.EmptyTensorList(max_num_elements=-1, **item)
    growing = tf.TensorArray(tf.float32, 0, dynamic_size=True)
    for index in tf.range(ops.TensorListLength(input_handle=source)):
        row = ops.TensorListGetItem(input_handle=source, index=index, **item)
        pile = ops.TensorListPushBack(input_handle=pile, tensor=tf.tanh(row))
        growing = growing.write(2 * index, row)
    shorter, last = ops.TensorListPopBack(input_handle=pile, **item)
    longer = ops.TensorListResize(input_handle=shorter, size=6)
    return [
        last,
        growing.stack(),
        ops.TensorListStack(input_handle=pile, **item),
        ops.TensorListGather(input_handle=longer, indices=[5, 0, 0], **item),
    ]


@export(floats(4, 4), floats(2, 4, 3), floats(1, 6, 6, 3, low=0), np.arange(6, dtype=np.int32))
def compiled(square, vectors, image, integers):
    return [
        ops.MatrixBandPart(input=square, num_lower=np.int64(1), num_upper=np.int64(0)),
        ops.MatrixBandPart(input=square, num_lower=np.int64(0), num_upper=np.int64(2)),
        ops.MatrixInverse(input=square),
        tf.linalg.diag_part(square),
        ops.Cumprod(x=square, axis=1),
        ops.Roll(input=vectors, shift=[1], axis=[1]),
        ops.Cross(a=vectors, b=vectors[::-1]),
        ops.Einsum(inputs=[square, vectors], equation="ab,cbd->cad"),
        ops.TensorScatterUpdate(tensor=square, indices=[[2]], updates=[[1.0, 2, 3, 4]]),
        ops.RGBToHSV(images=image),
        ops.Lgamma(x=image),
        ops.BitwiseAnd(x=integers, y=5),
    ]


@export(floats(1, 4), shapes=[(None, 4)], only_flex=False)
def free_batch(rows):
    return [ops.Cumprod(x=rows, axis=1)]


@export(floats(6), only_flex=False)
def sized_by_values(values):
    return [ops.ListDiff(x=values, y=[1.0]).out]


keras.utils.set_random_seed(0)
layers = keras.layers
recurrent = keras.Sequential(
    [keras.Input((None, 3)), layers.LSTM(4, return_sequences=True), layers.GRU(2)]
)


@export(floats(2, 11, 3), shapes=[(None, None, 3)], only_flex=False)
def sequences(steps):
    return [recurrent(steps)]


video = keras.Sequential([keras.Input((4, 6, 6, 2)), layers.Conv3D(3, 1), layers.MaxPooling3D()])
video.save(OUT / "video.keras")
