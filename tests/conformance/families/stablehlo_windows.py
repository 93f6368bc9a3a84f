"""Padding, dilation and reductions over windows, in StableHLO's manner."""

import numpy as np

from conformance import bodies, stablehlo_spec
from conformance.case import cases, one_op
from conformance.operands import KINDS, constant, fed
from conformance.worker import NARROW_BITS

# Each has the shape of the operand, and the padding before, after and between its values.
PADDINGS = {
    "none": ((2, 3), [0, 0], [0, 0], [0, 0]),
    "edges": ((2, 3, 2), [1, 0, 0], [0, 2, 0], [0, 0, 0]),
    "cut": ((5, 4), [-1, 0], [-2, -1], [0, 0]),
    "cut into gaps": ((4, 5), [-1, -4], [-2, -3], [2, 1]),
    "cut at one edge": ((3, 4), [-2, 3], [3, -2], [1, 0]),
    "only padding is left": ((2, 3), [-3, 1], [4, 0], [0, 0]),
    "nothing is left": ((2, 3), [-1, 0], [-1, 0], [0, 0]),
    "more is cut than there is": ((2, 3), [-2, 0], [-2, 0], [0, 0]),
    "empty": ((0, 3), [1, 0], [1, 1], [2, 1]),
    "one value": ((1,), [2], [1], [2**31 - 1]),
    "scalar": ((), [], [], []),
    "rank 7": ((2, 1, 2, 1, 2, 1, 2), [0, 1, 0, 0, 0, 0, 1], [1] + [0] * 6, [0, 0, 1, 0, 0, 0, 1]),
}

# Each has the shape of the operand, and the window's sizes, strides and dilations.
WINDOWS = {
    "pooling": ((1, 5, 7, 3), [1, 2, 3, 1], [1, 2, 2, 1], [1, 1, 1, 1]),
    "dilated": ((7, 8), [2, 3], [2, 1], [3, 2]),
    "everything": ((3, 4), [3, 4], [1, 1], [1, 1]),
    "single values": ((5, 4), [1, 1], [2, 2**31 - 1], [2**31 - 1, 1]),
    "too wide": ((2, 3), [3, 1], [1, 1], [1, 1]),
    "empty": ((0, 3), [1, 2], [1, 1], [1, 1]),
    "scalar": ((), [], [], []),
    "rank 7": ((2, 1, 3, 1, 2, 1, 3), [1, 1, 2, 1, 1, 1, 2], [1] * 7, [1] * 7),
}
SMALL_WINDOW = ([2, 2], [1, 2], [1, 1])
WINDOW_FAULTS = {
    "a stride is zero": ([2, 2], [1, 0], [1, 1]),
    "a size is negative": ([2, -1], [1, 1], [1, 1]),
    "an axis has no window": ([2], [1], [1]),
}

# These are in the order of the schema's ReduceWindowFunction, which counts them from 1.
FUNCTIONS = ("ADD", "MUL", "MINIMUM", "MAXIMUM", "LOGICAL_AND", "LOGICAL_OR")
# A float8 has no arithmetic, and the others have no order or no fixed size.
UNORDERED = ("float8", "complex", "string")


@cases("STABLEHLO_PAD")
def pads(op, draw):
    def node(name, inputs, padding, shape):
        fields = ("EdgePaddingLow", "EdgePaddingHigh", "InteriorPadding")
        options = dict(zip(fields, padding, strict=True))
        return one_op(op, name, inputs, [inputs[0].like(shape)], StablehloPadOptions=options)

    def pad(name, kind, shape, *padding):
        operand, value = draw(kind, shape), draw(kind, ()).constant(kind in NARROW_BITS)
        expected = stablehlo_spec.pad(operand.values, value.values, *padding)
        return node(name, [operand, value], padding, expected.shape).but(expected=[expected])

    for kind in KINDS:
        yield pad(kind, kind, (2, 3), [1, 0], [0, 2], [0, 1])
    for name, arguments in PADDINGS.items():
        yield pad(name, "float32", *arguments)
    for fault, (value_shape, *padding) in {
        "the interior padding is negative": ((), [0], [0], [-1]),
        "an axis has no padding": ((), [], [], []),
        "the output is too long": ((), [2**31 - 1], [2**31 - 1], [0]),
        "there is no padding value": ((0,), [1], [1], [0]),
    }.items():
        inputs = [draw("float32", (3,)), draw("float32", value_shape)]
        yield node(fault, inputs, padding, (3,)).but(invalid=fault)


@cases("DILATE")
def dilations(op, draw):
    def dilate(name, kind, shape, steps, is_constant=True):
        operand, value = draw(kind, shape), draw(kind, ()).constant(kind in NARROW_BITS)
        edges, gaps = [0] * len(shape), [step - 1 for step in steps]
        expected = stablehlo_spec.pad(operand.values, value.values, edges, edges, gaps)
        inputs = [operand, fed(steps).constant(is_constant), value]
        return one_op(op, name, inputs, [operand.like(expected.shape)]).but(expected=[expected])

    for kind in KINDS:
        yield dilate(kind, kind, (2, 3), [2, 3])
    for shape, steps in [
        ((2, 3, 2), [1, 1, 1]),
        ((3, 2, 3), [3, 1, 1]),
        ((1, 4), [5, 2]),
        ((0, 3), [2, 2]),
        ((), []),
        ((2, 1, 2, 1, 2, 1, 2), [2, 1, 1, 3, 1, 1, 2]),
    ]:
        yield dilate(f"{shape} by {steps}", "float32", shape, steps)
    yield dilate("dilations as an input", "float32", (3, 2), [2, 4], is_constant=False)
    operand = draw("float32", (2, 3))
    for fault, steps in {"a dilation is zero": [1, 0], "an axis has no dilation": [2]}.items():
        inputs = [operand, constant(steps), draw("float32", ())]
        yield one_op(op, fault, inputs, [operand.like()]).but(invalid=fault)


@cases("REDUCE_WINDOW")
def named_reductions(op, draw):
    def node(name, inputs, window, function, shape, is_constant=True):
        inputs = [*inputs, *(fed(each, "int64").constant(is_constant) for each in window)]
        options = {"ReduceFunction": function}
        return one_op(op, name, inputs, [inputs[0].like(shape)], ReduceWindowOptions=options)

    def reduce(name, kind, function, shape, *window, is_constant=True):
        operand, initial = draw(kind, shape, -3, 3), draw(kind, (), 1, 2).constant()
        if function == "LOGICAL_OR":
            initial = constant(0, kind)
        combine = bodies.operation(function)
        expected = stablehlo_spec.reduce_window(operand.values, initial.values, combine, *window)
        number, name = FUNCTIONS.index(function) + 1, f"{name}, {function}"
        case = node(name, [operand, initial], window, number, expected.shape, is_constant)
        return case.but(expected=[expected])

    for kind in KINDS:
        if kind.startswith(UNORDERED):
            yield node(kind, [draw(kind, (3, 5)), draw(kind, (1,))], SMALL_WINDOW, 4, (2, 2))
        else:
            yield reduce(kind, kind, "MAXIMUM", (3, 5), *SMALL_WINDOW)
    for kind in ("float32", "int32", "bool"):
        for function in FUNCTIONS:
            yield reduce(f"each function of {kind}", kind, function, (4, 6), *SMALL_WINDOW)
    for name, arguments in WINDOWS.items():
        yield reduce(name, "float32", "ADD", *arguments)
    yield reduce("a window as an input", "float32", "ADD", (3, 5), *SMALL_WINDOW, is_constant=False)
    inputs = [draw("float32", (3, 5)), constant(0, "float32")]
    yield node("no function", inputs, SMALL_WINDOW, 0, (2, 2))
    for fault, window in WINDOW_FAULTS.items():
        yield node(fault, inputs, window, 1, (2, 2)).but(invalid=fault)


@cases("STABLEHLO_REDUCE_WINDOW")
def reductions_by_a_body(op, draw):
    def node(name, inputs, body, shape, **options):
        options["BodySubgraphIndex"] = 1
        outputs, graphs = [inputs[0].like(shape)], [body.graph]
        table = {"StablehloReduceWindowOptions": options}
        return one_op(op, name, inputs, outputs, subgraphs=graphs, **table)

    def described(window):
        fields = ("WindowDimensions", "WindowStrides", "WindowDilations")
        return dict(zip(fields, window, strict=True))

    def reduce(name, operand, body, window, padding=None):
        kind = operand.tensor.type
        initial = fed(body.name != "LOGICAL_OR", kind) if kind == "bool" else draw(kind, (), 1, 2)
        initial = initial.changed(scale=operand.tensor.scale, zero_point=operand.tensor.zero_point)
        initial = initial.constant(kind in NARROW_BITS)
        before, after, between = padding or [[0] * len(operand.shape)] * 3
        padded = stablehlo_spec.pad(operand.values, initial.values, before, after, between)
        expected = stablehlo_spec.reduce_window(padded, initial.values, body.combine, *window)
        options = described(window)
        options["Padding"] = np.transpose([before, after]).ravel().tolist()
        options["BaseDilations"] = [gap + 1 for gap in between]
        case = node(f"{name}, {body.name}", [operand, initial], body, expected.shape, **options)
        return case.but(expected=[expected])

    for kind, name in [
        *((kind, "STABLEHLO_MAXIMUM") for kind in KINDS if not kind.startswith(UNORDERED)),
        *(("float32", f"STABLEHLO_{name}") for name in ("MULTIPLY", "MINIMUM")),
        *((kind, name) for kind in ("float32", "float64") for name in FUNCTIONS[:4]),
        *((kind, name) for kind in ("int8", "uint8", "int16") for name in ("ADD", "MUL")),
        *(("bool", name) for name in (*FUNCTIONS, "STABLEHLO_AND")),
        ("int32", "STABLEHLO_AND"),
        ("qint8", "MAXIMUM"),
    ]:
        operand = draw(kind, (3, 5), -3, 3)
        yield reduce(kind, operand, bodies.performing(name, operand), SMALL_WINDOW)

    operand = draw("float32", (3, 5))
    add = bodies.performing("STABLEHLO_ADD", operand)
    for body in (bodies.returning(1, operand), *bodies.unusual(operand)):
        yield reduce("float32", operand, body, SMALL_WINDOW)
    for name, (shape, *window) in WINDOWS.items():
        yield reduce(name, draw("float32", shape), add, window)
    for name in ("cut", "cut into gaps", "cut at one edge", "only padding is left", "empty"):
        shape, *padding = PADDINGS[name]
        yield reduce(f"padding: {name}", draw("float32", shape), add, SMALL_WINDOW, padding)
    running_sum = ([1, 5], [1, 1], [1, 1]), ([0, 4], [0, 0], [0, 0])
    yield reduce("a running sum", operand, add, *running_sum)

    inputs = [operand, constant(0, "float32")]
    yield node("only sizes", inputs, add, (2, 4), WindowDimensions=[2, 2])
    for fault, window in WINDOW_FAULTS.items():
        yield node(fault, inputs, add, (2, 2), **described(window)).but(invalid=fault)
