"""Plain recurrent cells and SVDF. The second call of each case meets the state of the first."""

from itertools import product

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, result, state

TANH, RELU = tflite.ActivationFunctionType.TANH, tflite.ActivationFunctionType.RELU
ACTIVATIONS = range(5)  # These are none, three kinds of ReLU, and tanh.
STEPS, FEATURES, UNITS = 3, 7, 5
PER_CHANNEL = "per-channel int8"
NO_SCALE = "it takes the scale of per-channel weights to be zero"


def weights(draw, kind, *shape):
    """Draw weights between -0.5 and 0.5. The ops read quantised ones as signed, even uint8."""
    if kind == PER_CHANNEL:
        scales = np.linspace(0.002, 0.004, shape[0])
        return draw("qint8", shape, -127, 127, scale=scales, zero_point=0).constant()
    if kind.startswith("q") or "int" in kind:
        scale = 0.5 / {"qint16": 32767, "int4": 7, "int2": 1}.get(kind, 127)
        lowest = -32767 if kind == "qint16" else -127
        return draw(kind, shape, lowest, -lowest, scale=scale, zero_point=0).constant()
    return draw(kind, shape, -0.5, 0.5).constant()


def hybrid_version(weight_kind, asymmetric, first=2, second=3):
    if weight_kind != "qint8":
        return None
    if asymmetric:
        return Version(second, "asymmetric quantisation of the inputs")
    return Version(first, "int8 weights")


def real(operand):
    """Return the numbers that an operand stands for. An absent one stays None."""
    return operand and operand.values.astype(np.float64) * (operand.tensor.scale or 1)


def both_ways(source, aux, aux_is_weighted, steppers, options):
    """Return the outputs of a bidirectional op, in its first call.

    A stepper takes a row of the input, one of the auxiliary input and its last state, which starts
    as None. It returns a row of the output and its next state.
    """
    batch_first = (lambda array: array.swapaxes(0, 1)) if options.get("TimeMajor") else np.asarray
    source, aux = real(source), real(aux)
    # An auxiliary input that has no weights is the backward cell's only input.
    sources = [source, source if aux is None or aux_is_weighted else aux]
    outputs = []
    for stepper, rows, order in zip(steppers, sources, (1, -1), strict=True):
        rows, memory, steps = batch_first(rows), None, []
        for step in range(STEPS)[::order]:
            extra = batch_first(aux)[:, step] if aux_is_weighted else None
            output, memory = stepper(rows[:, step], extra, memory)
            steps.append(output)
        outputs.append(batch_first(np.stack(steps[::order], axis=1)).astype(np.float32))
    return [np.concatenate(outputs, axis=-1)] if options.get("MergeOutputs") else outputs


def rnn_stepper(input_weights, recurrent_weights, bias, aux_weights):
    def step(row, extra, last):
        total = row @ real(input_weights).T + real(bias)
        total += 0 if extra is None else extra @ real(aux_weights).T
        total += 0 if last is None else last @ real(recurrent_weights).T
        return np.tanh(total), np.tanh(total)

    return step


def rnn(op, name, draw, kind="float32", weight_kind="float32", batch=2, aux=0, **options):
    """`aux` is the width of an auxiliary input. It has no weights if it is "unweighted"."""

    def cell():
        matrices = [weights(draw, weight_kind, UNITS, width) for width in (FEATURES, UNITS)]
        return [*matrices, weights(draw, kind, UNITS), state(kind, (batch, UNITS))]

    if op == "RNN":
        table, leading = "RNNOptions", (batch,)
    else:
        table = "SequenceRNNOptions"
        leading = (STEPS, batch) if options.get("TimeMajor") else (batch, STEPS)
    inputs = [draw(kind, (*leading, FEATURES)), *cell()]
    widths = [UNITS]
    if op == "BIDIRECTIONAL_SEQUENCE_RNN":
        table = "BidirectionalSequenceRNNOptions"
        is_weighted = aux not in (0, "unweighted")
        inputs += [
            *cell(),
            draw(kind, (*leading, aux if is_weighted else FEATURES)) if aux else None,
        ]
        inputs += [weights(draw, weight_kind, UNITS, aux) if is_weighted else None for _ in "fb"]
        widths = [2 * UNITS] if options.get("MergeOutputs") else [UNITS, UNITS]
    outputs = [result(kind, (*leading, width)) for width in widths]
    version = hybrid_version(weight_kind, options.get("AsymmetricQuantizeInputs"))
    tables = {table: {"FusedActivationFunction": TANH, **options}}
    case = one_op(op, name, inputs, outputs, version if kind == "float32" else None, **tables)
    if aux in (0, FEATURES):
        return case
    # The reference steps through an auxiliary input as if it were as wide as the input.
    steppers = [rnn_stepper(*inputs[1:4], inputs[10]), rnn_stepper(*inputs[5:8], inputs[11])]
    expected = both_ways(inputs[0], inputs[9], is_weighted, steppers, options)
    return case.but(calls=case.calls[:1], expected=expected)


@cases("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_RNN")
def rnns(op, draw):
    for kind in KINDS:
        yield rnn(op, kind, draw, kind, kind)
        yield rnn(op, f"{kind} weights", draw, "float32", kind)
    yield rnn(op, PER_CHANNEL, draw, "float32", PER_CHANNEL).but(undefined=NO_SCALE)
    variants = [{"FusedActivationFunction": RELU}, {"AsymmetricQuantizeInputs": True}]
    variants += [{"batch": 1}, {"batch": 0}]
    if op != "RNN":
        variants += [{"TimeMajor": True}]
    if op == "BIDIRECTIONAL_SEQUENCE_RNN":
        variants += [{"MergeOutputs": True}, {"aux": 4, "MergeOutputs": True}]
        variants += [{"aux": FEATURES, "FusedActivationFunction": each} for each in ACTIVATIONS]
        variants += [{"aux": FEATURES, "batch": 0}]
        for aux, time_major in product((4, 9, "unweighted"), (False, True)):
            variants += [{"aux": aux, "TimeMajor": time_major}]
    for kind, variant in product(("float32", "qint8"), variants):
        yield rnn(op, f"{kind} weights, {variant}", draw, "float32", kind, **variant)


@cases("SVDF")
def svdfs(op, draw):
    def svdf(name, kind, weight_kind, rank=2, batch=2, bias=True, asymmetric=False):
        filters, memory = UNITS * rank, 4
        is_integer = kind == "qint8"
        inputs = [
            draw(kind, (batch, FEATURES)),
            weights(draw, weight_kind, filters, FEATURES),
            weights(draw, "qint16" if is_integer else weight_kind, filters, memory),
            weights(draw, "int32" if is_integer else kind, UNITS) if bias else None,
            state("qint16" if is_integer else kind, (batch, memory * filters)),
        ]
        version = hybrid_version(weight_kind, asymmetric, second=4)
        version = Version(3, "int8 throughout") if is_integer else version
        options = {"Rank": rank, "FusedActivationFunction": RELU}
        options |= {"AsymmetricQuantizeInputs": asymmetric}
        outputs = [result(kind, (batch, UNITS))]
        return one_op(op, name, inputs, outputs, version, SVDFOptions=options)

    for kind in KINDS:
        yield svdf(kind, kind, kind)
        yield svdf(f"{kind} weights", "float32", kind)
    yield svdf(PER_CHANNEL, "float32", PER_CHANNEL).but(undefined=NO_SCALE)
    forms = [("float32", "float32"), ("float32", "qint8"), ("qint8", "qint8")]
    variants = [{"rank": 1}, {"batch": 5}, {"batch": 0}, {"bias": False}, {"asymmetric": True}]
    for form, variant in product(forms, variants):
        case = svdf(f"{' by '.join(form)}, {variant}", *form, **variant)
        if variant == {"batch": 0}:
            case = case.but(expected=[np.zeros((0, UNITS), case.outputs[0].type)])
        yield case
