"""The patterns that the delegate fuses, each written as some exporter writes it."""

import numpy as np

EPSILON = 1e-5


def scale_from(variance):
    return (variance + EPSILON).apply("RSQRT")


def variance_of(x, mean, axis=-1):
    return x.with_other("SQUARED_DIFFERENCE", mean).mean(axis)


def torch_layer_norm(x):
    rows = x.reshape(1, -1, x.shape[-1])
    mean = rows.mean(0, 2, keep=False)
    variance = rows.with_other("SQUARED_DIFFERENCE", mean.reshape(-1, 1)).mean(0, 2, keep=False)
    scale = scale_from(variance)
    shift = x.formula.constant(np.zeros(mean.shape)) - scale * mean
    return rows * scale.reshape(1, -1, 1) + shift.reshape(1, -1, 1)


def tensorflow_layer_norm(x):
    mean = x.mean(-1)
    scale = scale_from(variance_of(x, mean)) * x.formula.weights(x.shape[-1])
    return x * scale + (x.formula.weights(x.shape[-1]) - mean * scale)


def keras_layer_norm(x):
    mean = x.mean(-1)
    centred = x - mean
    variance = (variance_of(x, mean) - centred.mean(-1).apply("SQUARE")).apply("RELU")
    gains, offsets = x.formula.weights(x.shape[-1]), x.formula.weights(x.shape[-1])
    return centred * (scale_from(variance) * gains) + offsets


def textbook_layer_norm(x):
    centred = x - x.mean(-1)
    return centred * scale_from(centred.with_other("POW", 2).mean(-1))


def rms_norm(x):
    return x * scale_from((x * x).mean(-1)) * x.formula.weights(x.shape[-1])


def summed_rms_norm(x):
    return scale_from(x.apply("SQUARE").mean(-1, op="SUM") * (1 / x.shape[-1])) * x


def tanh_gelu(x, cubic=0.044715):
    inner = (x + x.with_other("POW", 3) * cubic) * np.sqrt(2 / np.pi)
    return x * 0.5 * (inner.apply("TANH") + 1)


def swish(x):
    return x.apply("LOGISTIC") * x


def attention(x, heads, mask=None, beta=1.0):
    """The input's axes are sequence, token and feature."""

    def in_heads(term):
        return term.reshape(*x.shape[:2], heads, -1).transpose(0, 2, 1, 3)

    queries, keys, values = (in_heads(x.dense(x.shape[-1])) for _ in range(3))
    scores = queries.matmul(keys, transposed=True) * 0.05
    weights = (scores + mask if mask else scores).softmax(beta)
    return (weights @ values).transpose(0, 2, 1, 3).reshape(*x.shape)


def grouped_attention(queries, keys, values, mask):
    """Several heads of queries share each head of a cache, as in a language model."""

    def for_each_head(cache):
        _, groups, tokens, width = cache.shape
        shared = cache.reshape(1, groups, 1, tokens, width)
        repeated = shared.broadcast(1, groups, queries.shape[1] // groups, tokens, width)
        return repeated.reshape(1, -1, tokens, width)

    scores = (queries * 0.4) @ (for_each_head(keys).transpose(0, 1, 3, 2) * 0.4)
    return (scores + mask).softmax() @ for_each_head(values)


NORMALIZATIONS = (
    *(torch_layer_norm, tensorflow_layer_norm, keras_layer_norm, textbook_layer_norm),
    *(rms_norm, summed_rms_norm),
)
