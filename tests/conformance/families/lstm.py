"""The three LSTM ops. The second call of each case meets the state of the first."""

from dataclasses import dataclass
from itertools import product

import tflite

from conformance.case import Version, cases, one_op
from conformance.families.recurrent import FEATURES, STEPS, TANH, hybrid_version, weights
from conformance.operands import KINDS, result, state

CELLS, PROJECTED, AUX_FEATURES = 6, 4, 3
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
    aux: bool = False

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
        inputs += [draw(kind, (*leading, AUX_FEATURES)) if cell.aux else None]
        for _ in ("forward", "backward"):
            inputs += cell.gates(weight_kind, CELLS, AUX_FEATURES, present=cell.aux)
        widths = [2 * cell.width] if options.get("MergeOutputs") else widths * 2
    else:
        inputs += [*cell.states(), *cell.norms()]
    outputs = [cell.output(*leading, width) for width in widths]
    table = {TABLES[op]: {"FusedActivationFunction": TANH, **options}}
    version = version_of(op, cell, options)
    return one_op(op, name, inputs, outputs, version, intermediates=cell.intermediates(), **table)


@cases(*TABLES)
def lstms(op, draw):
    for kind in KINDS:
        yield lstm(op, kind, draw, kind, kind)
        yield lstm(op, f"{kind} weights", draw, "float32", kind)
    yield lstm(op, "qint16 by qint8", draw, "qint16", "qint8")

    forms = [("float32", "float32"), ("float32", "qint8")]
    variants = [{"coupled": True}, {"peephole": True}, {"projection": True}, {"batch": 5}]
    variants += [{"batch": 0}, {"AsymmetricQuantizeInputs": True}]
    variants += [{"projection": True, "CellClip": 0.5, "ProjClip": 0.25}]
    if op != ONE_STEP:
        variants += [{"TimeMajor": True}]
    if op == BOTH_WAYS:
        variants += [{"MergeOutputs": True}, {"aux": True}]
    else:
        forms += [("qint8", "qint8")]
        variants += [{"layer_norm": True}, {"layer_norm": True, "coupled": True, "peephole": True}]
    for form, variant in product(forms, variants):
        yield lstm(op, f"{' by '.join(form)}, {variant}", draw, *form, **variant)
    if op == ONE_WAY:
        for kind in ("float32", "qint8"):
            yield lstm(op, f"diagonal, {kind} weights", draw, "float32", kind, diagonal=True)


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
    for kind in KINDS:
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
