"""The patterns that the delegate rewrites, and others that look like them and must stay apart.

tests/e2e/test_delegate.py shows that the first kind really is rewritten.
"""

from itertools import product

import numpy as np

from conformance import patterns
from conformance.case import cases
from conformance.formulas import SAME, VALID, Formula
from conformance.patterns import scale_from, variance_of

NO_PADDING = (0, 0)


@cases("RSQRT")
def normalizations(op, draw):
    for normalize, shape in product(patterns.NORMALIZATIONS, [(2, 3, 37), (6, 6), (1, 300, 64)]):
        formula = Formula(draw)
        yield formula.case(op, f"{normalize.__name__} {shape}", normalize(formula.input(*shape)))


@cases("RSQRT")
def almost_normalizations(op, draw):
    """The input is square, so that a wrong axis still fits."""
    for name, write in {
        "along the columns": lambda x: x * scale_from((x * x).mean(0)),
        "with each row's scale on a column": lambda x: x * scale_from((x * x).mean(1, keep=False)),
        "with each row's mean on a column": lambda x: (
            x * scale_from(variance_of(x, x.mean(1, keep=False)))
        ),
        "with gains for the rows": lambda x: (
            x * scale_from((x * x).mean(1)) * x.formula.weights(6, 1)
        ),
        "with a variance and no centring": lambda x: x * scale_from(variance_of(x, x.mean(1))),
        "centred, with no variance": lambda x: (x - x.mean(1)) * scale_from((x * x).mean(1)),
        "of another tensor": lambda x: x.apply("NEG") * scale_from((x * x).mean(1)),
        "by a sum": lambda x: x * scale_from((x * x).mean(1, op="SUM") * 0.2),
        "with offsets before gains": lambda x: (
            (patterns.textbook_layer_norm(x) + x.formula.weights(6)) * x.formula.weights(6)
        ),
        "then clamped": lambda x: patterns.rms_norm(x).apply("RELU"),
    }.items():
        formula = Formula(draw)
        yield formula.case(op, f"a normalisation {name}", write(formula.input(6, 6)))

    formula = Formula(draw)
    plain = patterns.textbook_layer_norm(formula.input(6, 6))
    yield formula.case(
        op, "a normalisation that is also an output", plain, plain * formula.weights(6)
    )


@cases("MUL")
def curves(op, draw):
    for name, write in {
        "swish": patterns.swish,
        "GELU": patterns.tanh_gelu,
        "GELU with another constant": lambda x: patterns.tanh_gelu(x, cubic=0.05),
        "a steeper swish": lambda x: x * (x * 1.702).apply("LOGISTIC"),
        "a gate": lambda x: x * x.formula.input(5, 21).apply("LOGISTIC"),
        "swish after a dense layer": lambda x: patterns.swish(x.dense(19)),
    }.items():
        formula = Formula(draw)
        yield formula.case(op, name, write(formula.input(5, 21)))


@cases("BATCH_MATMUL")
def attention(op, draw):
    for shape, heads in [((1, 5, 12), 3), ((2, 50, 40), 2), ((1, 2, 32), 1), ((3, 1, 8), 4)]:
        sequences, tokens, _ = shape
        masks = [(tokens,), (sequences, 1, 1, tokens), (heads, tokens, tokens), (tokens, 1)]
        for mask, beta in [(None, 1.0), (None, 0.5), *((mask, 1.0) for mask in masks)]:
            formula = Formula(draw)
            x = formula.input(*shape)
            result = patterns.attention(x, heads, mask and formula.input(*mask), beta)
            yield formula.case(op, f"attention {shape}, mask {mask}, beta {beta}", result)

    for new_tokens, width in product((1, 3, 30), (16, 20)):
        formula = Formula(draw)
        keys, values = formula.input(1, 2, 45, width), formula.input(1, 2, 45, width)
        mask = formula.constant(np.triu(np.full((new_tokens, 45), -np.inf), 9))
        result = patterns.grouped_attention(
            formula.input(1, 6, new_tokens, width), keys, values, mask
        )
        yield formula.case(op, f"grouped attention for {new_tokens} tokens of {width}", result)

    formula = Formula(draw)
    weights = (formula.input(2, 4, 4) @ formula.input(2, 4, 4)).softmax()
    yield formula.case(
        op, "attention that gives its weights", weights, weights @ formula.input(2, 4, 3)
    )


def random_move(term, random):
    shape, rank = term.shape, len(term.shape)
    kind = random.choice(["transpose", "reshape", "slice", "broadcast", "function"])
    if kind == "transpose":
        return term.transpose(*random.permutation(rank))
    if kind == "slice":
        starts = [random.integers(-(-size // 2)) for size in shape]
        return term.slice(starts, shape, random.choice([1, 1, 2], rank))
    if kind == "broadcast":
        return term.broadcast(*(2 if size == 1 else size for size in shape))
    if kind == "function":
        return term.apply("NEG")
    left, sizes = int(np.prod(shape)), []
    for _ in range(random.integers(4)):
        sizes.append(random.choice([size for size in range(1, 9) if left % size == 0]))
        left //= sizes[-1]
    return term.reshape(*sizes, left)


@cases("TRANSPOSE")
def chains_of_moves(op, draw):
    for number in range(120):
        formula = Formula(draw)
        terms = [formula.input(4, 6, 12).transpose(*draw.random.permutation(3))]
        for _ in range(draw.random.integers(1, 6)):
            terms.append(random_move(terms[-1], draw.random))
        outputs = [terms[-1], terms[0]] if number % 4 == 0 else [terms[-1]]
        yield formula.case(op, f"chain of moves {number}", *outputs)

    formula = Formula(draw)
    there = formula.input(40, 70, 3).transpose(2, 0, 1).apply("NEG")
    yield formula.case(op, "there and back", there.transpose(1, 2, 0))


@cases("CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D")
def padded_windows(op, draw):
    readers = {
        "CONV_2D": {
            "a convolution": lambda x: x.convolve(5, 3, 2, VALID),
            "a convolution that pads too": lambda x: x.convolve(5, 3, 1, SAME),
        },
        "DEPTHWISE_CONV_2D": {"a convolution": lambda x: x.convolve(None, 3, 2, VALID)},
        "MAX_POOL_2D": {"a pooling": lambda x: x.max_pool(3, 2)},
    }[op]
    paddings = {
        "around": [NO_PADDING, (1, 1), (0, 1), NO_PADDING],
        "wider than the window": [NO_PADDING, (4, 0), (0, 4), NO_PADDING],
        "of the channels": [NO_PADDING, (1, 1), (1, 1), (0, 2)],
    }
    for reader, padding, filler in product(readers, paddings, (None, 1.5, -np.inf)):
        if filler == -np.inf and (reader != "a pooling" or padding != "around"):
            continue
        formula = Formula(draw)
        padded = formula.input(2, 7, 10, 17).pad(*paddings[padding], filler=filler)
        yield formula.case(
            op, f"{reader} after padding {padding} with {filler}", readers[reader](padded)
        )


@cases("CONV_2D")
def epilogues(op, draw):
    def widened(x, before=0):
        return x.pad(NO_PADDING, NO_PADDING, NO_PADDING, (before, 21 - before))

    def prelu(x, *shape):
        return x.with_other("PRELU", x.formula.weights(*shape))

    for name, write in {
        "a residual and ReLU": lambda x: (x.convolve(19, 3) + x).apply("RELU6"),
        "ReLU and then a residual": lambda x: x.convolve(19, 1).apply("RELU") + x,
        "two clamps": lambda x: x.convolve(19, 1).apply("RELU").apply("RELU_N1_TO_1"),
        "the sum of two": lambda x: x.convolve(7, 1) + x.convolve(7, 3),
        "added to itself": lambda x: (y := x.convolve(7, 1)) + y,
        "a broadcast residual": lambda x: x.convolve(19, 1) + x.mean(1),
        "a residual with zero channels": lambda x: prelu(widened(x) + x.convolve(40, 1), 1, 1, 40),
        "a residual after zero channels": lambda x: widened(x, before=2) + x.convolve(40, 1),
        "slopes for each pixel": lambda x: prelu(x.convolve(9, 1), 9, 1),
        "hard swish and then a residual": lambda x: x.convolve(19, 1).apply("HARD_SWISH") + x,
        "GELU": lambda x: x.convolve(35, 1).reshape(-1, 7).apply("GELU", GeluOptions={}),
    }.items():
        formula = Formula(draw)
        yield formula.case(op, f"a convolution with {name}", write(formula.input(2, 5, 9, 19)))


@cases("DEPTHWISE_CONV_2D")
def depthwise_epilogues(op, draw):
    for name, write in {
        "two residuals": lambda x: x.convolve(None, 5) + x + x,
        "hard swish and then ReLU": lambda x: (
            x.convolve(None, 3).apply("HARD_SWISH").apply("RELU6")
        ),
    }.items():
        formula = Formula(draw)
        yield formula.case(op, f"a convolution with {name}", write(formula.input(2, 5, 9, 19)))


@cases("FULLY_CONNECTED")
def computed_shapes(op, draw):
    formula = Formula(draw)
    result = patterns.rms_norm(formula.input(2, 3, 8).dense(5).flatten_as_keras()).dense(4)
    calls = [
        [draw("float32", shape).values] for shape in [(2, 3, 8), (5, 7, 8), (5, 7, 8), (1, 1, 8)]
    ]
    yield formula.case(op, "a shape that is computed anew after each resize", result).but(
        calls=calls
    )
