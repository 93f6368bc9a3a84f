"""StableHLO's element-wise ops, and its random bits."""

import numpy as np

from conformance import bodies
from conformance.case import cases, one_op
from conformance.operands import KINDS, fed, result

ARITHMETIC = ("STABLEHLO_ADD", "STABLEHLO_MULTIPLY")
COMPARING = ("STABLEHLO_MINIMUM", "STABLEHLO_MAXIMUM")
WHOLE_BYTE_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ALGORITHMS = ("DEFAULT", "PHILOX", "THREEFRY")


@cases(*ARITHMETIC, *COMPARING, "STABLEHLO_AND", "STABLEHLO_SHIFT_LEFT")
def elementwise(op, draw):
    def node(name, left, right):
        return one_op(op, name, [left, right], [left.like()])

    def known(name, left, right):
        with np.errstate(invalid="ignore"):
            expected = np.asarray(bodies.operation(op)(left.values, right.values))
        return node(name, left, right).but(expected=[expected])

    is_bitwise = op not in ARITHMETIC + COMPARING
    bounds = (0, 7) if op == "STABLEHLO_SHIFT_LEFT" else ()
    for kind in KINDS:
        pair = draw(kind, (2, 7)), draw(kind, (2, 7), *bounds)
        if kind.startswith("q") and op in ARITHMETIC:
            yield node(kind, *pair).but(undefined="it ignores the scales and zero points")
        elif kind.removeprefix("q") in WHOLE_BYTE_INTEGERS:
            yield known(kind, *pair).but(exact=True)
        elif kind == "bfloat16" and not is_bitwise:
            yield known(kind, *pair)
        else:
            yield node(kind, *pair)
    for shape in [(), (0, 3), (2, 1, 2, 1, 2, 1, 3)]:
        yield known(f"shape {shape}", draw("int32", shape), draw("int32", shape, *bounds))
    for kind in ("int8", "int32"):
        lowest, highest = np.iinfo(kind).min, np.iinfo(kind).max
        left = fed([lowest, highest, -1, 1, 1, highest], kind)
        yield known(f"extremes of {kind}", left, fed([-1, highest, 31, 32, 8, 1], kind))
    if not is_bitwise:
        left = fed([np.nan, 1, np.inf, -np.inf], "float32")
        yield known("NaN and infinity", left, fed([1, np.nan, 2, np.inf], "float32"))
    if op in COMPARING:
        fault = "the scales differ"
        yield node(fault, draw("qint8", (3,)), draw("qint8", (3,), scale=1.0)).but(invalid=fault)
    fault = "the shapes differ"
    yield node(fault, draw("int32", (2, 3)), draw("int32", (3,), 0, 7)).but(invalid=fault)


@cases("STABLEHLO_RNG_BIT_GENERATOR")
def random_bits(op, draw):
    def generate(algorithm, state, kind, shape):
        name = f"{ALGORITHMS[algorithm]} {kind} {shape} from {len(state)} numbers"
        source = fed(state, "uint64")
        outputs = [source.like(), result(kind, shape)]
        options = {"Algorithm": algorithm}
        return one_op(op, name, [source], outputs, StablehloRngBitGeneratorOptions=options)

    def state(size):
        return draw.random.integers(2**64, size=size, dtype="uint64").tolist()

    for kind in KINDS:
        yield generate(0, state(2), kind, (7,))
    for algorithm in (1, 2):
        for kind, shape in [("uint32", (3, 3)), ("int64", (5,)), ("int32", ()), ("uint32", (0,))]:
            yield generate(algorithm, state(2), kind, shape)
        for counter in (2**32 - 2, 2**64 - 2):
            case = generate(algorithm, [*state(1), counter], "uint64", (2, 5))
            yield case.but(name=f"{ALGORITHMS[algorithm]} counts past {counter}")
    yield generate(1, [*state(1), 2**64 - 2, *state(1)], "uint32", (13,))
    for algorithm, size in [(1, 1), (1, 4), (2, 3)]:
        case = generate(algorithm, state(size), "uint32", (3,))
        yield case.but(invalid="the state has the wrong size")
