"""Measures how far a changed model's outputs are from the original's."""

from collections.abc import Sequence

import numpy as np

from ..wire import Array
from .frozen import PortValues

_SMALLEST_PEAK = 1e-6  # An output that is all zeros must not cause a division by zero.
_WHOLLY_WRONG = 1.0


def largest_error(actual: Sequence[PortValues], expected: Sequence[PortValues]) -> float:
    """Return the worst output's error, as a fraction of the largest value that it should take."""
    pairs = zip(_join_runs(actual), _join_runs(expected), strict=True)
    return max((_error_of_output(*pair) for pair in pairs), default=0.0)


def _join_runs(runs: Sequence[PortValues]) -> list[Array]:
    """Return one flat array for each output, with its values from every run."""
    return [np.concatenate(values, axis=None) for values in zip(*runs, strict=True)]


def _error_of_output(actual: Array, expected: Array) -> float:
    is_numeric = expected.dtype.kind in "fiuc"
    if actual.shape != expected.shape or not is_numeric:
        return 0.0 if np.array_equal(actual, expected) else _WHOLLY_WRONG

    # Where the original gives NaN or infinity, any value will do. In a new place, it is wrong.
    finite = np.isfinite(expected)
    # Every kind of number converts to complex, where a difference cannot wrap around.
    actual = actual[finite].astype(complex)
    expected = expected[finite].astype(complex)
    peak = np.abs(expected).max(initial=_SMALLEST_PEAK)
    error = np.abs(actual - expected).max(initial=0) / peak
    return float(error) if np.isfinite(error) else _WHOLLY_WRONG
