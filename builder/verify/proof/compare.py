"""How close an output must be to the expected one. docs/proof.md gives the reasons."""

from dataclasses import dataclass

import numpy as np

from builder.guest.wire import Array
from builder.models.model import FLOAT_TOLERANCE, QUANTIZED_TOLERANCE
from builder.models.summary import Port

QUANTIZED_STEPS = 3
_FLOOR = 1e-6


@dataclass(frozen=True)
class Comparison:
    problem: str | None = None
    share_of_allowed: float = 0.0
    weak: bool = False  # an output of all zeros would have passed too


def compare(
    actual: Array, expected: Array, port: Port, *, quantized: bool, tolerance: float | None
) -> Comparison:
    """Errors are measured against the largest expected value, so small outputs still count."""
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return Comparison(
            f"is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
        )
    inexact = expected.dtype.kind in "fc"
    if expected.dtype.kind in "Ob" or not (inexact or port.step or tolerance):
        different = int(np.count_nonzero(actual != expected))
        return Comparison(
            f"differs in {different} of {expected.size} values" if different else None
        )

    got, wanted = (_real_values(array, port) for array in (actual, expected))
    finite = np.isfinite(wanted)
    same_gaps = np.array_equal(got[~finite], wanted[~finite], equal_nan=True)
    if not same_gaps or not np.isfinite(got[finite]).all():
        return Comparison("has NaN or infinity in other places than expected")

    error = float(np.abs(got[finite] - wanted[finite]).max(initial=0))
    peak = max(float(np.abs(wanted[finite]).max(initial=0)), _FLOOR)
    if tolerance is not None:
        allowed = tolerance * peak
    else:
        share = QUANTIZED_TOLERANCE if quantized else FLOAT_TOLERANCE
        allowed = max(share * peak, (QUANTIZED_STEPS + 0.01) * port.step, _FLOOR)
    problem = f"is off by {error:.3g}, where {allowed:.3g} is allowed" if error > allowed else None
    return Comparison(problem, error / allowed if allowed else 0.0, weak=peak <= allowed)


def _real_values(array: Array, port: Port) -> Array:
    values = array.reshape(-1).astype(np.complex128 if array.dtype.kind == "c" else np.float64)
    is_quantized = port.step and array.dtype.kind in "iu"
    return (values - port.zero_point) * port.step if is_quantized else values
