"""Holds the values of an input or output in NumPy, even if NumPy lacks their type.

On the host, such values are kept in the next wider type. On their way to or from a runner, a small
float is the integer that has its bits, as it is in the Python API.
"""

from typing import Any

import numpy as np

from builder.guest.wire import Array

HANDLE_TYPES = ("resource", "variant")
"""A tensor of these types points into the interpreter, and holds no values."""

_RANGES_OF_SMALL_INTEGERS = {"int2": (-2, 1), "int4": (-8, 7), "uint4": (0, 15)}
_BITS_OF_SMALL_FLOATS = {"bfloat16": "uint16", "float8_e4m3fn": "int8", "float8_e5m2": "int8"}
_WIDER_TYPES = {
    "int2": "int8",
    "int4": "int8",
    "uint4": "uint8",
    **dict.fromkeys(_BITS_OF_SMALL_FLOATS, "float32"),
}


def numpy_type(type_name: str) -> np.dtype[Any] | None:
    """Return the type that holds such numbers on the host, or None if they are not numbers."""
    held_as = _WIDER_TYPES.get(type_name, type_name)
    return np.dtype(held_as) if held_as in np.sctypeDict else None


def integer_range(type_name: str) -> tuple[int, int]:
    """Return the lowest and the highest value."""
    if type_name in _RANGES_OF_SMALL_INTEGERS:
        return _RANGES_OF_SMALL_INTEGERS[type_name]
    limits = np.iinfo(type_name)
    return limits.min, limits.max


def as_type(values: Array, type_name: str) -> Array:
    """Convert to the nearest values that a tensor of this type can have."""
    held = values.astype(numpy_type(type_name))
    if type_name in _BITS_OF_SMALL_FLOATS:
        return held.astype(_small_float(type_name)).astype(held.dtype)
    if type_name in _RANGES_OF_SMALL_INTEGERS:
        return np.asarray(held.clip(*integer_range(type_name)))
    return held


def for_runner(values: Array, type_name: str) -> Array:
    if type_name not in _BITS_OF_SMALL_FLOATS:
        return values
    return values.astype(_small_float(type_name)).view(_BITS_OF_SMALL_FLOATS[type_name])


def from_runner(values: Array, type_name: str) -> Array:
    """An array of any other type than expected is left for the comparison to refuse."""
    if values.dtype.name != _BITS_OF_SMALL_FLOATS.get(type_name):
        return values
    return values.view(_small_float(type_name)).astype(numpy_type(type_name))


def _small_float(type_name: str) -> np.dtype[Any]:
    # Few models need this package, and importing it would slow every command.
    import ml_dtypes

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, type_name))
    return dtype
