"""Plain recurrent cells and SVDF. The second call of each case meets the state of the first."""

from itertools import product

import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, result, state

TANH, RELU = tflite.ActivationFunctionType.TANH, tflite.ActivationFunctionType.RELU
STEPS, FEATURES, UNITS = 3, 7, 5


def weights(draw, kind, *shape):
    """Draw weights between -0.5 and 0.5. The ops read quantised ones as signed, even uint8."""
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


def rnn(op, name, draw, kind="float32", weight_kind="float32", batch=2, aux=False, **options):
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
        extra = [draw(kind, (*leading, 4)), *(weights(draw, weight_kind, UNITS, 4) for _ in "fb")]
        inputs += [*cell(), *(extra if aux else [None] * 3)]
        widths = [2 * UNITS] if options.get("MergeOutputs") else [UNITS, UNITS]
    outputs = [result(kind, (*leading, width)) for width in widths]
    version = hybrid_version(weight_kind, options.get("AsymmetricQuantizeInputs"))
    options = {table: {"FusedActivationFunction": TANH, **options}}
    return one_op(op, name, inputs, outputs, version if kind == "float32" else None, **options)


@cases("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN", "BIDIRECTIONAL_SEQUENCE_RNN")
def rnns(op, draw):
    for kind in KINDS:
        yield rnn(op, kind, draw, kind, kind)
        yield rnn(op, f"{kind} weights", draw, "float32", kind)
    variants = [{"FusedActivationFunction": RELU}, {"AsymmetricQuantizeInputs": True}]
    variants += [{"batch": 1}, {"batch": 0}]
    if op != "RNN":
        variants += [{"TimeMajor": True}]
    if op == "BIDIRECTIONAL_SEQUENCE_RNN":
        variants += [{"MergeOutputs": True}, {"aux": True}, {"aux": True, "TimeMajor": True}]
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
    forms = [("float32", "float32"), ("float32", "qint8"), ("qint8", "qint8")]
    variants = [{"rank": 1}, {"batch": 5}, {"batch": 0}, {"bias": False}, {"asymmetric": True}]
    for form, variant in product(forms, variants):
        yield svdf(f"{' by '.join(form)}, {variant}", *form, **variant)
