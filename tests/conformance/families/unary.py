"""Ops that apply a function to each value of one input, or to each of its rows."""

from itertools import product

import numpy as np

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, QUANTIZED, fed, result
from conformance.tolerances import Allowance

INT8, INT16 = Version(2, "int8"), Version(3, "int16")
INT8_THEN_INT16 = {"qint8": INT8, "qint16": INT16}
INT8_AND_INT16 = dict.fromkeys(("qint8", "qint16"), Version(2, "int8 and int16"))
FLOAT16 = {"float16": Version(2, "float16")}
VERSIONS = {
    "ABS": INT8_THEN_INT16
    | {"int16": Version(4, "int16 with no scale"), "int32": Version(5, "int32")},
    "CEIL": {},
    "COS": FLOAT16,
    "ELU": {},
    "EXP": INT8_AND_INT16,
    "FLOOR": {},
    "GELU": {"qint8": INT8, "quint8": Version(2, "uint8"), "float16": Version(3, "float16")},
    "HARD_SWISH": {},
    "LEAKY_RELU": {"qint16": Version(2, "int16")},
    "LOG": INT8_AND_INT16,
    "LOGICAL_NOT": {},
    "LOGISTIC": INT8_THEN_INT16,
    "LOG_SOFTMAX": {"qint8": INT8},
    "NEG": {},
    "RELU": INT8_THEN_INT16,
    "RELU6": INT8_THEN_INT16,
    "RELU_0_TO_1": {},
    "RELU_N1_TO_1": {},
    "ROUND": {},
    "RSQRT": INT8_THEN_INT16,
    "SIGN": {"int32": Version(2, "int32")},
    "SIN": FLOAT16,
    "SOFTMAX": INT8_THEN_INT16 | {"float16": Version(4, "float16")},
    "SQRT": INT8_AND_INT16,
    "SQUARE": {},
    "TANH": INT8_THEN_INT16,
}
USUAL_OPTIONS = {
    "SOFTMAX": {"SoftmaxOptions": {"Beta": 1.0}},
    "LEAKY_RELU": {"LeakyReluOptions": {"Alpha": 0.2}},
}
# These ops dictate the scale and the zero point of their outputs.
PROBABILITY = {"qint8": (1 / 256, -128), "quint8": (1 / 256, 0), "qint16": (1 / 32768, 0)}
FIXED_OUTPUTS = {
    "LOGISTIC": PROBABILITY,
    "SOFTMAX": PROBABILITY,
    "TANH": {"qint8": (1 / 128, 0), "quint8": (1 / 128, 128), "qint16": (1 / 32768, 0)},
    "LOG_SOFTMAX": {"qint8": (1 / 16, 127), "quint8": (1 / 16, 255)},
}
OF_POSITIVES = ("LOG", "RSQRT", "SQRT")
RUNS_ON_STORED_INTEGERS = ("ABS", "NEG")
SHAPES = [(), (1,), (2, 1, 2, 1, 3), (2, 1, 2, 1, 2, 1, 3), (0, 3), (3, 0)]

EXCEPTIONS = [
    Allowance(
        "SOFTMAX",
        "qint16 of rank 5",
        "The reference interpolates exp and the reciprocal in tables, and we compute them",
        steps=3,
    ),
    Allowance(
        "LOGISTIC",
        "bfloat16",
        "We round the exact value once, and the reference is one step of bfloat16 away from that",
        share=0.004,
    ),
]


def kind_of(operand):
    return operand.tensor.type if operand.tensor.scale is None else f"q{operand.tensor.type}"


def drawn(op, draw, kind, shape):
    """Draw an input within the op's domain."""
    if op not in OF_POSITIVES:
        return draw(kind, shape)
    if kind in QUANTIZED:
        return draw(kind, shape, result(kind).tensor.zero_point)
    return draw(kind, shape, 1 if "int" in kind else 0.05)


def applied(op, name, source, output=None, **options):
    kind = kind_of(source)
    if output is None:
        output = source.like()
        if fixed := FIXED_OUTPUTS.get(op, {}).get(kind):
            output = output.changed(scale=fixed[0], zero_point=fixed[1])
    options = options or USUAL_OPTIONS.get(op, {})
    return one_op(op, name, [source], [output], VERSIONS[op].get(kind), **options)


@cases(*VERSIONS)
def types(op, draw):
    for kind in KINDS:
        case = applied(op, kind, drawn(op, draw, kind, (3, 2, 37)))
        if f"q{kind}" in QUANTIZED and op not in RUNS_ON_STORED_INTEGERS:
            case = case.but(undefined="it takes a missing scale for 0")
        yield case


@cases(*VERSIONS)
def shapes(op, draw):
    # The second kind is the one that the op gained last, if it gained any.
    kinds = ["bool"] if op == "LOGICAL_NOT" else ["float32", *list(VERSIONS[op])[-1:]]
    for kind, shape in product(kinds, SHAPES):
        case = applied(op, f"{kind} {shape}", drawn(op, draw, kind, shape))
        if "SOFTMAX" in op and not shape:
            case = case.but(invalid="a scalar has no rows")
        elif "SOFTMAX" in op and shape[-1] == 0:  # The reference can crash on empty rows.
            case = case.but(expected=[np.zeros(shape, case.outputs[0].type)])
        yield case


@cases("ABS", "ELU", "EXP", "GELU", "HARD_SWISH", "LEAKY_RELU", "RELU", "RELU6", *OF_POSITIVES)
def rescaled(op, draw):
    for kind, factor in product(("qint8", "qint16"), (0.37, 2.9)):
        source = drawn(op, draw, kind, (256,))
        output = source.like().changed(
            scale=source.tensor.scale * factor, zero_point=-90 if kind == "qint8" else 0
        )
        yield applied(op, f"{kind}, scale times {factor}", source, output)


@cases(*OF_POSITIVES)
def around_zero(op, draw):
    for kind in ("qint8", "qint16"):
        zero = result(kind).tensor.zero_point
        small = fed(np.arange(zero, zero + 130), kind)
        yield applied(
            op, f"{kind} from zero", small, small.like().changed(scale=small.tensor.scale * 20)
        )
        negative = applied(op, f"{kind} below zero", fed([zero + 9, zero - 1], kind))
        yield negative if op == "LOG" else negative.but(invalid="a value has no square root")


@cases("CEIL", "FLOOR", "ROUND")
def halves(op, draw):
    for kind in ("float32", "float16", "bfloat16"):
        yield applied(op, f"{kind} halves", fed(np.arange(-5, 5, 0.5), kind)).but(exact=True)


@cases("GELU", "LOGISTIC", "SOFTMAX", "TANH")
def large_values(op, draw):
    for kind in ("float32", "float16", "bfloat16"):
        yield applied(op, f"{kind} up to 100", draw(kind, (9, 17), -100, 100))


@cases("NEG")
def lowest_integers(op, draw):
    for kind in ("int8", "int16"):
        yield applied(op, f"lowest {kind}", fed([np.iinfo(kind).min, 0, 1], kind))


@cases("GELU")
def approximated(op, draw):
    for kind in ("float32", "float16", *QUANTIZED):
        source = draw(kind, (200,))
        yield applied(op, f"{kind}, approximate", source, GeluOptions={"Approximate": True})


@cases("LEAKY_RELU")
def slopes(op, draw):
    for kind, alpha in product(("float32", "qint8"), (-0.5, 0.0, 1.7)):
        source = draw(kind, (37,))
        yield applied(op, f"{kind}, slope {alpha}", source, LeakyReluOptions={"Alpha": alpha})


@cases("SOFTMAX")
def softmax_variants(op, draw):
    for kind in ("float32", "float16", *QUANTIZED):
        yield applied(op, f"{kind}, beta 0.4", draw(kind, (3, 9)), SoftmaxOptions={"Beta": 0.4})
    for kind in ("qint8", "quint8"):
        output = result("qint16", (3, 9), scale=1 / 65536, zero_point=-32768)
        yield applied(op, f"{kind} to int16", draw(kind, (3, 9)), output)
    yield applied(op, "qint16 of rank 5", draw("qint16", (2, 1, 2, 3, 9)))


@cases("COMPLEX_ABS", "IMAG", "REAL")
def parts_of_complex_numbers(op, draw):
    parts = {"complex64": "float32", "complex128": "float64"}
    for kind in KINDS:
        yield one_op(op, kind, [draw(kind, (2, 7))], [result(parts.get(kind, "float32"), (2, 7))])
    for shape in SHAPES:
        yield one_op(op, str(shape), [draw("complex64", shape)], [result("float32", shape)])
