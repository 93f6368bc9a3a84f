"""Convolution over depth, height and width, and its transpose."""

from itertools import product

import numpy as np
import tflite

from conformance.case import cases, one_op
from conformance.operands import KINDS, constant, fed, result

SAME, VALID = tflite.Padding.SAME, tflite.Padding.VALID
WINDOW = (2, 3, 2)
STEPS = {
    "plain": ((1, 1, 1), (1, 1, 1)),
    "strided": ((2, 1, 3), (1, 1, 1)),
    "dilated": ((1, 1, 1), (2, 1, 2)),
}


def convolution(op, name, draw, kind, padding=VALID, steps="plain", batch=2, is_fed=False):
    """With `is_fed`, nothing is constant, and there is neither bias nor activation."""
    stride, dilation = STEPS[steps]
    sides = np.array([4, 5, 6])
    lost = (np.array(WINDOW) - 1) * dilation if padding == VALID else 0
    wide, narrow = (batch, *sides.tolist(), 3), (batch, *(-((lost - sides) // stride)).tolist(), 5)

    weights = draw(kind, (*WINDOW, 3, 5)).constant(not is_fed)
    if op == "CONV_3D":
        inputs, shape = [draw(kind, wide), weights], narrow
    else:
        inputs, shape = [fed(wide).constant(not is_fed), weights, draw(kind, narrow)], wide
    if not is_fed:
        inputs.append(draw(kind, shape[-1:]).constant())

    activation = 0 if is_fed else tflite.ActivationFunctionType.RELU
    options = {"Padding": padding, "FusedActivationFunction": activation}
    for axis, step, spread in zip("DHW", stride, dilation, strict=True):
        options |= {f"Stride{axis}": step, f"Dilation{axis}Factor": spread}
    return one_op(op, name, inputs, [weights.like(shape)], Conv3DOptions=options)


@cases("CONV_3D", "CONV_3D_TRANSPOSE")
def volumes(op, draw):
    for kind in KINDS:
        yield convolution(op, kind, draw, kind)
    for padding, steps in product((SAME, VALID), STEPS):
        name = f"{steps}, {'same' if padding == SAME else 'valid'} padding"
        yield convolution(op, name, draw, "float32", padding, steps)
    yield convolution(op, "nothing constant", draw, "float32", is_fed=True)
    yield convolution(op, "empty", draw, "float32", batch=0)


@cases("CONV_3D_TRANSPOSE")
def too_many_channels(op, draw):
    shape = (1, 1, 1, 1, 2)
    inputs = [constant(shape), *(draw("float32", (1, 1, 1, 1, 1)) for _ in range(2))]
    options = {"Padding": VALID, "StrideD": 1, "StrideH": 1, "StrideW": 1}
    case = one_op(op, "two channels", inputs, [result("float32", shape)], Conv3DOptions=options)
    yield case.but(invalid="the weights give one channel")
