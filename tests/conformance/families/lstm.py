"""The three LSTM ops. The second call of each case meets the state of the first."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.families.recurrent import (
    FEATURES,
    NO_SCALE,
    PER_CHANNEL,
    STEPS,
    TANH,
    both_ways,
    hybrid_version,
    real,
    weights,
)
from conformance.operands import KINDS, result, state

CELLS, PROJECTED = 6, 4
ONE_STEP, ONE_WAY, BOTH_WAYS = "LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM", "BIDIRECTIONAL_SEQUENCE_LSTM"
TABLES = {
    ONE_STEP: "LSTMOptions",
    ONE_WAY: "UnidirectionalSequenceLSTMOptions",
    BOTH_WAYS: "BidirectionalSequenceLSTMOptions",
}


@dataclass
class Cell:
    """Draws the operands of a cell. It has four gates, or three if the first two are coupled."""

    draw: object
    kind: str
    weight_kind: str
    batch: int = 2
    coupled: bool = False
    peephole: bool = False
    projection: bool = False
    layer_norm: bool = False
    diagonal: bool = False
    aux: int | str = 0  # This is the width of an auxiliary input, or "unweighted".

    @property
    def is_integer(self):
        return self.kind in ("qint8", "qint16")

    @property
    def width(self):
        return PROJECTED if self.projection else CELLS

    def gates(self, kind, *shape, count=4, present=True):
        drawn = [weights(self.draw, kind, *shape) if present else None for _ in range(count)]
        return [None, *drawn[1:]] if self.coupled else drawn

    def parameters(self):
        bias_kind = "int32" if self.is_integer else self.kind
        peephole_kind = "qint16" if self.is_integer else self.weight_kind
        recurrent = ("float32", CELLS) if self.diagonal else (self.weight_kind, CELLS, self.width)
        projection = [
            weights(self.draw, self.weight_kind, self.width, CELLS),
            weights(self.draw, bias_kind, self.width),
        ]
        return [
            *self.gates(self.weight_kind, CELLS, FEATURES),
            *self.gates(*recurrent),
            *self.gates(peephole_kind, CELLS, count=3, present=self.peephole),
            *self.gates(bias_kind, CELLS),
            *(projection if self.projection else [None, None]),
        ]

    def output(self, *shape):
        scale = {"qint8": 2**-7, "qint16": 2**-15}.get(self.kind)
        return result(self.kind, shape, **({"scale": scale} if scale else {}))

    def states(self):
        shape = (self.batch, CELLS)
        memory = (
            state("qint16", shape, scale=2**-11) if self.is_integer else state(self.kind, shape)
        )
        return [self.output(self.batch, self.width).changed(variable=True), memory]

    def norms(self):
        kind = "qint16" if self.is_integer else self.kind
        return self.gates(kind, CELLS, present=self.layer_norm)

    def intermediates(self):
        """An integer cell takes the scales of its gates and of its hidden state from these."""
        gates = [result("qint16", scale=2**-12)] * 4
        return [*gates, self.output()] if self.is_integer else []


def lstm_stepper(parameters, aux_weights, options):
    """Return one step of a float cell, for `both_ways`."""
    values = [real(operand) for operand in parameters]
    of_input, of_last, biases = values[0:4], values[4:8], values[11:15]
    of_memory = [*values[8:10], None, values[10]]
    projection, projection_bias = values[15:]

    def clipped(array, option):
        return np.clip(array, -options[option], options[option]) if option in options else array

    def step(row, extra, last):
        last_output, memory = last or (None, 0)

        def total(gate, memory):
            summed = row @ of_input[gate].T + biases[gate]
            summed += 0 if extra is None else extra @ real(aux_weights[gate]).T
            summed += 0 if last is None else last_output @ of_last[gate].T
            return summed if of_memory[gate] is None else summed + of_memory[gate] * memory

        def opening(gate, memory):
            return 1 / (1 + np.exp(-total(gate, memory)))

        kept = opening(1, memory)
        admitted = 1 - kept if of_input[0] is None else opening(0, memory)
        memory = clipped(kept * memory + admitted * np.tanh(total(2, memory)), "CellClip")
        output = opening(3, memory) * np.tanh(memory)
        if projection is not None:
            output = clipped(output @ projection.T + projection_bias, "ProjClip")
        return output, (output, memory)

    return step


def version_of(op, cell, options):
    if cell.diagonal:
        return Version(4, "diagonal recurrent weights")
    numbers = (3, 4) if op == ONE_STEP else (2, 3)
    version = hybrid_version(cell.weight_kind, options.get("AsymmetricQuantizeInputs"), *numbers)
    return version if cell.kind == "float32" else None


def lstm(op, name, draw, kind, weight_kind, **variant):
    """The capitalised keys of `variant` are options of the op, and the others shape the cell."""
    options = {key: value for key, value in variant.items() if key[0].isupper()}
    cell = Cell(draw, kind, weight_kind, **{key: variant[key] for key in variant.keys() - options})
    leading = (cell.batch,)
    if op != ONE_STEP:
        is_time_major = options.setdefault("TimeMajor", False)
        leading = (STEPS, cell.batch) if is_time_major else (cell.batch, STEPS)
    if cell.diagonal:
        options["DiagonalRecurrentTensors"] = True

    inputs, widths = [draw(kind, (*leading, FEATURES)), *cell.parameters()], [cell.width]
    if op == BOTH_WAYS:
        inputs += [*cell.parameters(), *cell.states(), *cell.states()]
        is_weighted = cell.aux not in (0, "unweighted")
        aux_shape = (*leading, cell.aux if is_weighted else FEATURES)
        inputs += [draw(kind, aux_shape) if cell.aux else None]
        for _ in ("forward", "backward"):
            inputs += cell.gates(weight_kind, CELLS, cell.aux, present=is_weighted)
        widths = [2 * cell.width] if options.get("MergeOutputs") else widths * 2
    else:
        inputs += [*cell.states(), *cell.norms()]
    outputs = [cell.output(*leading, width) for width in widths]
    table = {TABLES[op]: {"FusedActivationFunction": TANH, **options}}
    version = version_of(op, cell, options)
    case = one_op(op, name, inputs, outputs, version, intermediates=cell.intermediates(), **table)
    # Runtimes have lost their place in a merged batch, and in an auxiliary input of another width.
    if cell.aux in (0, FEATURES) and not (options.get("MergeOutputs") and cell.batch > 1):
        return case
    steppers = [
        lstm_stepper(inputs[1:18], inputs[40:44], options),
        lstm_stepper(inputs[18:35], inputs[44:48], options),
    ]
    expected = both_ways(inputs[0], inputs[39], is_weighted, steppers, options)
    return case.but(calls=case.calls[:1], expected=expected)


@cases(*TABLES)
def lstms(op, draw):
    for kind in KINDS:
        yield lstm(op, kind, draw, kind, kind)
        yield lstm(op, f"{kind} weights", draw, "float32", kind)
    yield lstm(op, "qint16 by qint8", draw, "qint16", "qint8")
    yield lstm(op, PER_CHANNEL, draw, "float32", PER_CHANNEL).but(undefined=NO_SCALE)

    forms = [("float32", "float32"), ("float32", "qint8")]
    variants = [{"coupled": True}, {"peephole": True}, {"projection": True}, {"batch": 5}]
    variants += [{"batch": 0}, {"AsymmetricQuantizeInputs": True}]
    variants += [{"projection": True, "CellClip": 0.5, "ProjClip": 0.25}]
    if op != ONE_STEP:
        variants += [{"TimeMajor": True}]
    if op == BOTH_WAYS:
        variants += [{"MergeOutputs": True}, {"MergeOutputs": True, "batch": 1}]
        variants += [{"MergeOutputs": True, "TimeMajor": True}, {"aux": FEATURES, "batch": 0}]
        everything = {"peephole": True, "projection": True, "CellClip": 0.5, "ProjClip": 0.25}
        variants += [{"aux": FEATURES, **everything}, {"aux": 3, "coupled": True, **everything}]
        for aux, time_major in product((3, 9, "unweighted"), (False, True)):
            variants += [{"aux": aux, "TimeMajor": time_major}]
    else:
        forms += [("qint8", "qint8")]
        variants += [{"layer_norm": True}, {"layer_norm": True, "coupled": True, "peephole": True}]
    for form, variant in product(forms, variants):
        yield lstm(op, f"{' by '.join(form)}, {variant}", draw, *form, **variant)
    if op == ONE_WAY:
        for kind in ("float32", "qint8"):
            yield lstm(op, f"diagonal, {kind} weights", draw, "float32", kind, diagonal=True)


@cases(ONE_STEP)
def sparse_cells(op, draw):
    """Sparse weights come in blocks of 1 by 16, and only with a projection."""
    size = 32

    def matrix():
        dense = weights(draw, "qint8", size, size)
        dense.values[::2, :16] = 0
        return dense.sparse((1, 16))

    biases = [weights(draw, "float32", size) for _ in range(4)]
    inputs = [draw("float32", (2, size)), *(matrix() for _ in range(8)), *[None] * 3, *biases]
    inputs += [matrix(), None, *(state("float32", (2, size)) for _ in range(2))]
    outputs, options = [result("float32", (2, size))], {"FusedActivationFunction": TANH}
    version = Version(3, "int8 weights")
    yield one_op(op, "sparse weights", inputs, outputs, version, LSTMOptions=options)


@cases(ONE_STEP)
def basic_cells(op, draw):
    def basic(name, source, matrix, bias, memory):
        batch = source.shape[0]
        activation = source.like((batch, CELLS))
        inputs = [source, activation.changed(variable=True), matrix.constant(), bias, memory]
        scratch = [source.like((batch, FEATURES + CELLS)), memory.like((batch, 4 * CELLS))]
        options = {"FusedActivationFunction": TANH, "KernelType": tflite.LSTMKernelType.BASIC}
        outputs = [activation, memory.like(), *scratch]
        case = one_op(op, name, inputs, outputs, Version(2, "the basic cell"), LSTMOptions=options)
        del case.graphs[0].outputs[2:]  # What a kernel leaves in its scratch is its own affair.
        return case

    shape = (4 * CELLS, FEATURES + CELLS)
    for kind in ("float32", "float16", "int32", "qint8", "quint8", "qint16"):
        parameters = [weights(draw, kind, *shape), weights(draw, kind, 4 * CELLS)]
        yield basic(
            f"basic, {kind}", draw(kind, (2, FEATURES)), *parameters, state(kind, (2, CELLS))
        )
    yield basic(
        "basic, uint8 with an int16 state",
        draw("quint8", (2, FEATURES), scale=2**-7, zero_point=128),
        draw("quint8", shape, scale=2**-8, zero_point=128),
        draw("int32", (4 * CELLS,), -9000, 9000, scale=2**-15).constant(),
        state("qint16", (2, CELLS), scale=2**-11),
    )
