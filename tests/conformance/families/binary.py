"""Ops that combine their inputs value by value, most of them with broadcasting."""

import operator
from itertools import product

import numpy as np

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, QUANTIZED, fed, result

INT8 = {"qint8": Version(2, "int8")}
RANK_5 = "broadcasting at rank 5"
VERSIONS = {
    "ADD": INT8
    | {
        "qint16": Version(3, "int16 with any scales"),
        "int64": Version(4, "int64"),
        "int16": Version(5, "int16 with no scale"),
        "float16": Version(6, "float16"),
    },
    "SUB": INT8 | {"int64": Version(4, "int64"), "qint16": Version(5, "int16 with any scales")},
    "MUL": INT8
    | {
        "qint16": Version(4, "int16"),
        "int64": Version(5, "int64"),
        "complex64": Version(6, "complex64"),
        "int16": Version(7, "int16 with no scale"),
        "uint32": Version(7, "uint32"),
        "float16": Version(8, "float16"),
    },
    "MAXIMUM": INT8 | {"qint16": Version(4, "int16")},
    "MINIMUM": INT8 | {"qint16": Version(4, "int16")},
    "FLOOR_DIV": {"float32": Version(2, "float32")}
    | dict.fromkeys(("int8", "int16"), Version(3, "int8 and int16")),
    "FLOOR_MOD": dict.fromkeys(("int8", "int16"), Version(2, "int8 and int16")),
    "SQUARED_DIFFERENCE": INT8,
    "EQUAL": INT8
    | {
        "string": Version(3, "string"),
        "int16": Version(4, "int16"),
        "qint16": Version(5, "int16 with a scale"),
    },
    "NOT_EQUAL": INT8 | {"string": Version(3, "string"), "qint16": Version(4, "int16")},
    "GREATER": INT8
    | dict.fromkeys(("int16", "float16", "bfloat16"), Version(3, "the 16-bit types")),
    "GREATER_EQUAL": INT8 | {"int16": Version(3, "int16")},
    "LESS": INT8 | {"int16": Version(3, "int16")},
    "LESS_EQUAL": INT8,
}
VERSIONS_AT_RANK_5 = {"DIV": 2, "MAXIMUM": 3, "MINIMUM": 3, "SUB": 3}

ARITHMETIC = {
    "ADD": operator.add,
    "SUB": operator.sub,
    "MUL": operator.mul,
    "DIV": operator.truediv,
}
COMPARISONS = {
    "EQUAL": operator.eq,
    "NOT_EQUAL": operator.ne,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
}
DIVISIONS = ("DIV", "FLOOR_DIV", "FLOOR_MOD")
ACTIVATIONS = {"relu": 1, "relu -1 to 1": 2, "relu6": 3}
BOUNDS = {0: (-np.inf, np.inf), 1: (0, np.inf), 2: (-1, 1), 3: (0, 6)}
TANH = 4

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32")
ORDERED = ("float32", "qint8", "float16", "int16", "int32", "int64", "quint8")
EXTREMES = (*ORDERED, "bfloat16")
# Each op broadcasts these kinds. The first two are tried at every shape.
BROADCAST_KINDS = {
    "ADD": ("float32", *QUANTIZED, "float16", "int16", "int32", "int64"),
    "SUB": ("float32", *QUANTIZED, "int32", "int64"),
    "MUL": ("float32", *QUANTIZED, "float16", "int16", "int32", "uint32", "int64", "complex64"),
    "DIV": ("float32", *QUANTIZED, "int32"),
    "MAXIMUM": EXTREMES,
    "MINIMUM": EXTREMES,
    "FLOOR_DIV": ("float32", "int32", "int8", "int16"),
    "FLOOR_MOD": ("float32", "int32", "int8", "int16", "int64"),
    "POW": ("float32", "int32"),
    "PRELU": ("float32", "qint8", "quint8"),
    "SQUARED_DIFFERENCE": ("float32", "qint8", "int32"),
    "BITWISE_XOR": INTEGERS,
    "RIGHT_SHIFT": INTEGERS,
    "LOGICAL_AND": ("bool",),
    "LOGICAL_OR": ("bool",),
    **dict.fromkeys(COMPARISONS, ORDERED),
    **dict.fromkeys(("EQUAL", "NOT_EQUAL"), (*ORDERED, "qint16", "bool", "string")),
}
SHAPE_PAIRS = [
    ((), ()),
    ((2, 19), ()),
    ((2, 1, 3, 1), (5, 1, 7)),
    ((3, 1, 2, 1, 2), (1, 2, 1, 3, 1)),
    ((2, 3, 1, 1, 2, 5), (2, 1, 1, 2, 2, 5)),
    ((0, 3), (3,)),
    ((2, 1, 0), (2, 3, 1)),
]
RANK_8 = ((2, 1, 2, 1, 2, 1, 2, 3), (2, 1, 2, 1, 2, 1, 1))

# These ops read every 8-bit integer as quantised, and the last two every int16 as well.
NEEDS_SCALE = {
    "MUL": ("int8", "uint8"),
    "DIV": ("int8", "uint8", "int16"),
    "PRELU": ("int8", "uint8", "int16"),
}


def kind_of(operand):
    return operand.tensor.type if operand.tensor.scale is None else f"q{operand.tensor.type}"


def real_values(operand):
    return (operand.values.astype(float) - operand.tensor.zero_point) * operand.tensor.scale


def stored(values, output):
    limits = np.iinfo(output.tensor.type)
    steps = np.round(values / output.tensor.scale) + output.tensor.zero_point
    return np.clip(steps, limits.min, limits.max).astype(output.tensor.type)


def drawn(op, draw, kind, left_shape, right_shape):
    """Draw two inputs for which the op has a result."""
    if op == "PRELU":
        left_shape = np.broadcast_shapes(left_shape, right_shape)
    left, right = draw(kind, left_shape), draw(kind, right_shape)
    zero = right.tensor.zero_point
    if op in COMPARISONS and kind != "string":
        # Few values make many ties.
        values = draw(kind, (3,)).values
        return [fed(draw.random.choice(values, each), kind) for each in (left_shape, right_shape)]
    if op in DIVISIONS and "int" in kind:
        right.values[right.values == zero] = zero + 1
    if op == "POW":
        return [draw(kind, left_shape, 1, 5), draw(kind, right_shape, 0, 6)]
    if op == "RIGHT_SHIFT":
        return [left, draw(kind, right_shape, -2, 9)]
    return [left, right]


def combined(op, name, inputs, version=None, activation=0, **quantization):
    left, right = inputs
    shape = np.broadcast_shapes(left.shape, right.shape)
    output = (
        result("bool", shape) if op in COMPARISONS else left.like(shape).changed(**quantization)
    )
    version = version or VERSIONS.get(op, {}).get(kind_of(left))
    if not version and len(shape) == 5 and op in VERSIONS_AT_RANK_5:
        version = Version(VERSIONS_AT_RANK_5[op], RANK_5)
    options = {}
    if op in ARITHMETIC:
        options = {f"{op.title()}Options": {"FusedActivationFunction": activation}}
    if op in ("ADD", "SUB"):
        options[f"{op.title()}Options"]["PotScaleInt16"] = False
    case = one_op(op, name, inputs, [output], version, **options)
    return with_known_faults(case, left, right, output, activation)


def with_known_faults(case, left, right, output, activation):
    """Overrule the reference where its answer is wrong."""
    kind = kind_of(left)
    if kind in NEEDS_SCALE.get(case.op, ()):
        return case.but(undefined="it takes a missing scale for 0")
    if (case.op, kind) == ("NOT_EQUAL", "int16"):  # It leaves the output unwritten.
        return case.but(expected=[np.asarray(left.values != right.values)])
    if case.op == "PRELU" and kind_of(right) == "qint16":  # It reads the slopes as int8.
        values = real_values(left)
        sloped = np.where(values < 0, values * real_values(right), values)
        return case.but(expected=[stored(sloped, output)])
    if case.op == "DIV" and kind in QUANTIZED and real_values(right).all():
        # It turns a quotient far below one step into an end of the output's range.
        quotients = np.clip(real_values(left) / real_values(right), *BOUNDS[activation])
        return case.but(expected=[np.asarray(stored(quotients, output))])
    return case


@cases(*BROADCAST_KINDS, "ATAN2")
def types(op, draw):
    for kind in KINDS:
        yield combined(op, kind, drawn(op, draw, kind, (3, 19), (3, 19)))


@cases(*BROADCAST_KINDS)
def broadcasts(op, draw):
    kinds = BROADCAST_KINDS[op]
    for kind, shapes in [*product(kinds[:2], SHAPE_PAIRS), *product(kinds, [RANK_8])]:
        yield combined(op, f"{kind} {shapes[0]} with {shapes[1]}", drawn(op, draw, kind, *shapes))
    for rank in (2, 7):
        left, right = draw(kinds[0], (1,) * (rank - 1) + (2,), 1), draw(kinds[0], (3,), 1)
        output = result("bool") if op in COMPARISONS else left.like()
        case = one_op(op, f"sizes 2 and 3 at rank {rank}", [left, right], [output])
        yield case.but(invalid="the shapes do not broadcast")


@cases("ADD", "SUB", "MUL", "PRELU", "SQUARED_DIFFERENCE", *COMPARISONS)
def different_scales(op, draw):
    kinds = [kind for kind in QUANTIZED if kind in BROADCAST_KINDS[op]]
    for kind, shapes in product(kinds, [((3, 19), (19,)), RANK_8]):
        left, right = drawn(op, draw, kind, *shapes)
        right = right.changed(scale=right.tensor.scale * 0.43, zero_point=0 if "16" in kind else 17)
        name = f"{kind} at rank {len(left.shape)}, three scales"
        yield combined(op, name, [left, right], scale=left.tensor.scale * 1.7)


@cases(*ARITHMETIC)
def activations(op, draw):
    kinds = BROADCAST_KINDS[op]
    for index, (name, activation) in enumerate(ACTIVATIONS.items()):
        for kind, shapes in [(kinds[index], ((3, 7), (7,))), (kinds[index + 2], RANK_8)]:
            inputs = drawn(op, draw, kind, *shapes)
            yield combined(op, f"{kind} with {name}", inputs, activation=activation)
    with_tanh = combined(op, "tanh", drawn(op, draw, "float32", (3,), (3,)), activation=TANH)
    yield with_tanh.but(undefined="it ignores that activation")


@cases("ADD", "MUL")
def overflows(op, draw):
    sizes = {"float32": 3e38, "float16": 60000, "int16": 30000, "int32": 2**31 - 9}
    for kind, size in sizes.items():
        extremes = fed(np.reshape([size, -size], (1,) * 6 + (2,)), kind)
        yield combined(op, f"{kind} overflows", [extremes, extremes])


@cases("ADD", "SUB")
def unusual_scales(op, draw):
    for kind, lowest, zero in (("qint8", -128, 127), ("qint16", -32767, 0)):
        quantization = {"scale": 3.4e38 / (zero - lowest), "zero_point": zero}
        mask = fed([lowest, zero, lowest], kind, **quantization)
        yield combined(op, f"{kind} attention mask", [mask, draw(kind, (2, 3))])
    for shape in ((2, 9), (9,)):
        inputs = [draw("qint16", (2, 9), scale=2**-12), draw("qint16", shape, scale=2**-15)]
        output = inputs[0].like()
        options = {f"{op.title()}Options": {"PotScaleInt16": True}}
        case = one_op(op, f"powers of two, with {shape}", inputs, [output], **options)
        yield case.but(expected=[stored(ARITHMETIC[op](*map(real_values, inputs)), output)])


@cases("SUB")
def calibrated_on_zeros(op, draw):
    """An output that was always zero gets a tiny scale, as 1 minus a mask of ones does."""
    for kind in QUANTIZED:
        inputs = [draw(kind, shape, 1, 3) for shape in ((3, 7), (7,))]
        scale = inputs[0].tensor.scale / (30_000 if kind == "qint16" else 1_000_000)
        differences = real_values(inputs[0]) - real_values(inputs[1])
        case = combined(op, f"{kind}, tiny output scale", inputs, scale=scale)
        yield case.but(expected=[stored(differences, inputs[0].changed(scale=scale))])


@cases("ADD", "SQUARED_DIFFERENCE")
def tiny_output_scale(op, draw):
    inputs = drawn(op, draw, "qint8", (3,), (3,))
    left, right = map(real_values, inputs)
    reals = left + right if op == "ADD" else (left - right) ** 2
    yield combined(op, "tiny output scale", inputs, scale=1e-9).but(
        expected=[stored(reals, inputs[0].changed(scale=1e-9))],
        may_refuse="the tree's fixed-point multiplier cannot hold this scale",
    )


@cases("MUL")
def products(op, draw):
    small = [draw("quint8", (3, 7), 120, 130, scale=0.5) for _ in range(2)]
    version = Version(3, "a product of scales above the output's")
    yield combined(op, "multiplier above 1", small, version, scale=0.2)
    constants = [draw("int32", shape).constant() for shape in ((2, 3), (3,))]
    yield combined(op, "constants", constants)
    gates = [draw("qint16", (2, 19), scale=2**-15) for _ in range(2)]
    for kind, zero_point in (("qint8", 0), ("quint8", 128)):
        output = result(kind, (2, 19), scale=2**-7, zero_point=zero_point)
        yield one_op(op, f"qint16 to {kind}", gates, [output], MulOptions={})
    case = one_op(op, "qint16 to quint8, two shapes", [gates[0], draw("qint16", (19,))], [output])
    yield case.but(invalid="this product does not broadcast")


@cases("DIV")
def tiny_quotients(op, draw):
    for kind in QUANTIZED[:2]:
        zero = result(kind).tensor.zero_point
        inputs = [fed(zero + np.array(steps), kind) for steps in ([1, -2, 90], [107, 79, 30])]
        yield combined(op, f"{kind}, tiny quotients", inputs, scale=0.1)


@cases(*DIVISIONS, "POW")
def no_result(op, draw):
    for kind, rank in product(["int32", "qint8"] if op == "DIV" else ["int32"], (1, 7)):
        shape = (1,) * (rank - 1) + (2,)
        bad = -1 if op == "POW" else result(kind).tensor.zero_point
        inputs = [draw(kind, shape), fed(np.reshape([2, bad], shape), kind)]
        case = combined(op, f"{kind} by {bad} at rank {rank}", inputs)
        yield case.but(invalid="the second input is outside the op's domain")


@cases("DIV", "FLOOR_MOD")
def lowest_by_minus_one(op, draw):
    """The quotient wraps around, where a processor's division traps."""
    for rank in (1, 7):
        shape = (1,) * (rank - 1) + (2,)
        inputs = [fed(np.reshape(values, shape), "int32") for values in ([-(2**31), 7], [-1, 2])]
        case = combined(op, f"lowest by -1 at rank {rank}", inputs)
        results = [-(2**31), 3] if op == "DIV" else [0, 1]
        yield case.but(expected=[np.reshape(np.int32(results), shape)])


@cases(*COMPARISONS)
def large_scales(op, draw):
    """The reference aborts on a scale of 1, and answers wrongly for a larger one."""
    for scale, shapes in [(1.0, ((3, 7), (7,))), (2.5, ((3, 7), (7,))), (2.5, RANK_8)]:
        inputs = [each.changed(scale=scale) for each in drawn(op, draw, "qint8", *shapes)]
        case = combined(op, f"scale {scale} at rank {len(shapes[0])}", inputs)
        yield case.but(expected=[COMPARISONS[op](*map(real_values, inputs))])


@cases(*COMPARISONS)
def close_values(op, draw):
    yield combined(op, "close qint16", [draw("qint16", (99,), -40, 40) for _ in range(2)])
    close = [draw("qint8", shape, -9, 9, scale=0.0011) for shape in RANK_8]
    yield combined(op, "close qint8 at rank 8", close)


@cases("MAXIMUM", "MINIMUM", *COMPARISONS)
def special_floats(op, draw):
    values = [-np.inf, -1, -0.0, 0.0, np.inf, np.nan]
    inputs = [fed(np.reshape(values, shape), "float16") for shape in ((-1, 1), (-1,))]
    yield combined(op, "float16 infinities and NaN", inputs)


@cases("PRELU")
def int8_slopes(op, draw):
    for shapes in [((2, 3, 7), (7,)), (np.broadcast_shapes(*RANK_8), RANK_8[1])]:
        inputs = [draw("qint16", shapes[0]), draw("qint8", shapes[1], scale=0.01).constant()]
        yield combined(op, f"qint16 with int8 slopes at rank {len(shapes[0])}", inputs)


@cases("ATAN2")
def angles(op, draw):
    for kind, shape in product(("float32", "float16"), [(), (2, 1, 2, 1, 2, 3), (0, 3)]):
        yield combined(op, f"{kind} {shape}", [draw(kind, shape), draw(kind, shape)])
    case = combined(op, "two shapes", [draw("float32", (2, 3)), draw("float32", (1, 3))])
    yield case.but(invalid="ATAN2 does not broadcast")


@cases("ADD_N")
def sums(op, draw):
    def summed(name, kind, shapes):
        inputs = [draw(kind, shape) for shape in shapes]
        return one_op(op, name, inputs, [inputs[0].like()])

    for kind in KINDS:
        yield summed(kind, kind, [(3, 7)] * 3)
    for count, shape in product((2, 9), [(), (2, 1, 2, 1, 2, 3), (0, 3)]):
        yield summed(f"{count} times {shape}", "float32", [shape] * count)
    yield summed("one input", "float32", [(3,)])
    yield summed("two shapes", "float32", [(2, 3), (3,)]).but(invalid="the shapes differ")
