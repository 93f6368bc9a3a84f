"""The tensors of a case: their types, their seeded values and their quantisation."""

from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np

from model_writer import Tensor
from tensor_data import compress, type_of

FLOATS = ("float32", "float16", "bfloat16", "float64", "float8_e4m3fn", "float8_e5m2")
SIGNED = ("int8", "int16", "int32", "int64", "int4", "int2")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64", "uint4")
TYPES = (*FLOATS, *SIGNED, *UNSIGNED, "bool", "string", "complex64", "complex128")
QUANTIZED = ("qint8", "quint8", "qint16")
KINDS = (*TYPES, *QUANTIZED)
"""A kind is a type, or "q" and an integer type for a tensor that has a scale."""

_WORDS = (b"", b"a", b"ab", b"tensor", b"lite", b"two words", "größe".encode(), b"x" * 40)


@dataclass(frozen=True, eq=False)
class Operand:
    """A tensor with values is an input of the model, unless it is made constant."""

    tensor: Tensor
    values: np.ndarray | None = None
    is_constant: bool = False
    block_scales: np.ndarray | None = None
    block_zero_points: np.ndarray | None = None
    block_layout: dict | None = None

    @property
    def shape(self):
        return tuple(self.tensor.shape)

    def constant(self, is_constant=True):
        return replace(self, is_constant=is_constant)

    def changed(self, **fields):
        """Change fields of the tensor, such as its scale, zero_point or channel_axis."""
        return replace(self, tensor=replace(self.tensor, **fields))

    def like(self, shape=None):
        """Return a result that has this type and quantisation."""
        shape = self.shape if shape is None else tuple(shape)
        return Operand(replace(self.tensor, shape=shape, variable=False, sparsity=None))

    def in_blocks(self, scales, zero_points=None, **layout):
        """Quantise by tensors of scales. `layout` is the size, shape and axes of `Blocks`."""
        blocks = {"block_scales": scales, "block_zero_points": zero_points, "block_layout": layout}
        return replace(self.changed(scale=None), **blocks)

    def sparse(self, block=(), index_type="int32"):
        """Return a constant that stores only the blocks that are not all zero."""
        values, sparsity = compress(self.values, block)
        stored = self.changed(sparsity=replace(sparsity, index_type=index_type))
        return replace(stored, values=values, is_constant=True)


def result(kind, shape=(), **fields):
    """Return a tensor with no values. A quantised kind spans about -4 to 4 by default."""
    type_name = kind.removeprefix("q")
    if kind != type_name:
        fields = _usual_quantization(type_name) | fields
    return Operand(Tensor("", tuple(shape), type_name, **fields))


def state(kind, shape, **fields):
    """Return a variable tensor, which starts at zero and lasts from one call to the next."""
    return result(kind, shape, variable=True, **fields)


def fed(values, kind=None, **fields):
    """Return an input with these stored values. With no kind, it is an array's type, or int32."""
    kind = kind or (type_of(values) if isinstance(values, np.ndarray) else "int32")
    array = np.array(values, object if kind == "string" else kind.removeprefix("q"))
    return replace(result(kind, array.shape, **fields), values=array)


def constant(values, kind=None, **fields):
    return fed(values, kind, **fields).constant()


class Draw:
    """Draws inputs from one seed."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def __call__(self, kind, shape, low=None, high=None, **fields):
        """`low` and `high` bound the stored values, and are both included."""
        return fed(np.asarray(self._values(kind, shape, low, high)), kind, **fields)

    def _values(self, kind, shape, low, high):
        if kind == "string":
            return np.array(_WORDS, object)[self.random.integers(len(_WORDS), size=shape)]
        if kind == "bool":
            return self.random.random(shape) < 0.5
        lowest, highest = _usual_range(kind)
        bounds = (lowest if low is None else low, highest if high is None else high)
        if kind in FLOATS:
            return self.random.uniform(*bounds, shape)
        if kind.startswith("complex"):
            return self.random.uniform(*bounds, shape) + 1j * self.random.uniform(*bounds, shape)
        # The bounds are cut to the type, so that one call can serve a sweep over all types.
        limits = ml_dtypes.iinfo(kind.removeprefix("q"))
        return self.random.integers(
            max(bounds[0], limits.min), min(bounds[1], limits.max), shape, endpoint=True
        )


def _usual_range(kind):
    if kind in FLOATS or kind.startswith("complex"):
        return -4, 4
    return (-(2**31), 2**31) if kind.startswith("q") else (-100, 100)


def _usual_quantization(type_name):
    zero_point = {"int8": -3, "uint8": 125}.get(type_name, 0)
    return {"scale": 8.5 / 2 ** ml_dtypes.iinfo(type_name).bits, "zero_point": zero_point}
