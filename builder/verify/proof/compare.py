"""Decides whether an output is close enough to the expected one. docs/proof.md has the reasons."""

from dataclasses import dataclass

import numpy as np

from builder.guest.wire import Array
from builder.models.model import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE
from builder.models.summary import Port

# Three quantisation steps are allowed. The extra hundredth keeps rounding from failing just three.
_STEPS_ALLOWED = 3.01

# Without a floor, an expected output of all zeros would allow no error at all.
_SMALLEST_MAGNITUDE = 1e-6


@dataclass(frozen=True)
class Comparison:
    problem: str | None = None
    share_of_allowed: float = 0.0
    is_weak: bool = False  # An output of all zeros would have passed too.


def compare(
    actual: Array, expected: Array, port: Port, *, quantized: bool, tolerance: float | None
) -> Comparison:
    """Compare one output. `quantized` and `tolerance` describe the model that it came from."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return Comparison(f"is {_type_and_shape(actual)}, not {_type_and_shape(expected)}")
    if _must_be_exact(expected, port, tolerance):
        return _compare_exactly(actual, expected)

    actual = _real_values(actual, port)
    expected = _real_values(expected, port)
    finite = np.isfinite(expected)
    others_match = np.array_equal(actual[~finite], expected[~finite], equal_nan=True)
    if not others_match or not np.isfinite(actual[finite]).all():
        return Comparison("has NaN or infinity in other places than expected")

    # Errors are measured against the largest expected value, so that small outputs still count.
    error = _largest_magnitude(actual[finite] - expected[finite])
    peak = max(_largest_magnitude(expected[finite]), _SMALLEST_MAGNITUDE)
    allowed = _allowed_error(peak, port, quantized, tolerance)
    problem = f"is off by {error:.3g}, where {allowed:.3g} is allowed" if error > allowed else None
    return Comparison(problem, error / allowed if allowed else 0.0, is_weak=peak <= allowed)


def _must_be_exact(expected: Array, port: Port, tolerance: float | None) -> bool:
    is_strings = expected.dtype == object
    if is_strings or expected.dtype == bool:
        return True
    is_plain_integers = not np.issubdtype(expected.dtype, np.inexact) and not port.step
    return is_plain_integers and not tolerance


def _compare_exactly(actual: Array, expected: Array) -> Comparison:
    if different := int(np.count_nonzero(actual != expected)):
        return Comparison(f"differs in {different} of {expected.size} values")
    return Comparison()


def _allowed_error(peak: float, port: Port, quantized: bool, tolerance: float | None) -> float:
    if tolerance is not None:
        return tolerance * peak
    share = QUANTIZED_TOLERANCE if quantized else FLOAT_TOLERANCE
    return max(share * peak, _STEPS_ALLOWED * port.step, _SMALLEST_MAGNITUDE)


def _real_values(array: Array, port: Port) -> Array:
    """Flatten the array into the numbers that it stands for, in a type that cannot overflow."""
    values = array.reshape(-1).astype(np.complex128 if np.iscomplexobj(array) else np.float64)
    if port.step and np.issubdtype(array.dtype, np.integer):
        return (values - port.zero_point) * port.step
    return values


def _largest_magnitude(values: Array) -> float:
    return float(np.abs(values).max(initial=0))


def _type_and_shape(array: Array) -> str:
    return f"{array.dtype}{list(array.shape)}"
