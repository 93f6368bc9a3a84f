"""Chooses the calls that a proof makes on a model, and makes up their inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from builder.guest.wire import Array, Call
from builder.models.model import Model
from builder.models.npz_file import MAX_BYTES, is_possible_shape
from builder.models.port_values import HANDLE_TYPES, as_type, for_runner, integer_range, numpy_type
from builder.models.summary import EntryPoint, Port
from builder.models.test_data import Case
from builder.support.errors import InputError

# A second call shows whether state carries over as it should.
_CALLS_PER_ENTRY_POINT = 2

# Plain integers are usually indexes or sizes, and only the model knows their range. These are
# tried in turn until the reference accepts one. Each range includes both of its ends.
_INTEGER_RANGES = ((0, 7), (1, 1), (0, 0))
_WORDS = (b"alpha", b"beta", b"gamma delta", b"42")

# NumPy draws random values as 64-bit numbers, whatever type they are then given.
_BYTES_PER_DRAW = 8
# A model's inputs are usually made twice: for its first subgraph, and for its signature.
_MAX_DRAWN_BYTES = 2 * MAX_BYTES


def require_cases(model: Model) -> None:
    """Refuse a model whose inputs the proof could not make up. Nothing is made or loaded."""
    drawn_bytes = 0
    for entry_point in _entry_points_left(model):
        for port in entry_point.inputs:
            if not is_possible_shape(port.shape) or port.elements * _BYTES_PER_DRAW > MAX_BYTES:
                raise _cannot_make_input(model, port, f"has shape {list(port.shape[:40])}")
            if port.type != "string" and numpy_type(port.type) is None:
                raise _cannot_make_input(model, port, f"has type {port.type}")
            drawn_bytes += port.elements * _BYTES_PER_DRAW
            if drawn_bytes > _MAX_DRAWN_BYTES:
                raise _cannot_make_input(model, port, "is too large together with the others")


def candidate_cases(model: Model) -> list[list[Case]]:
    """Return alternative lists of cases, which make the same calls with different values."""
    require_cases(model)
    given = model.test_data.load_cases() if model.test_data else []
    given = [case for case in given if not passes_handles(case.entry)]
    entry_points = _entry_points_left(model)
    has_plain_integers = any(map(_takes_plain_integers, entry_points))
    plain_ranges = _INTEGER_RANGES if has_plain_integers else _INTEGER_RANGES[:1]
    return [given + _seeded_cases(entry_points, plain_range) for plain_range in plain_ranges]


def as_call(case: Case) -> Call:
    inputs = [
        (name, for_runner(values, port.type))
        for port, (name, values) in zip(case.entry.inputs, case.inputs, strict=True)
    ]
    return Call(case.entry.key or "", inputs, [port.name for port in case.entry.outputs])


def passes_handles(entry_point: EntryPoint) -> bool:
    """No API can call such an entry point, so the proof does not try."""
    return any(port.type in HANDLE_TYPES for port in entry_point.inputs + entry_point.outputs)


def _entry_points_left(model: Model) -> list[EntryPoint]:
    return [entry for entry in _uncovered_entry_points(model) if not passes_handles(entry)]


def _uncovered_entry_points(model: Model) -> list[EntryPoint]:
    """List the ways to call the model that the user's test data does not cover."""
    summary = model.summary
    if not model.test_data:
        return [summary.main, *summary.signatures]
    # The first subgraph is also reached by a signature, so test data for one covers both.
    if len(summary.signatures) < 2:
        return []
    covered = model.test_data.covered
    return [signature for signature in summary.signatures if signature.key not in covered]


def _takes_plain_integers(entry_point: EntryPoint) -> bool:
    return any("int" in port.type and not port.step for port in entry_point.inputs)


def _seeded_cases(entry_points: Sequence[EntryPoint], plain_range: tuple[int, int]) -> list[Case]:
    random = np.random.default_rng(0)
    cases = []
    for entry_point in entry_points:
        for _ in range(_CALLS_PER_ENTRY_POINT):
            inputs = [
                (port.name, _random_input(port, random, plain_range)) for port in entry_point.inputs
            ]
            cases.append(Case(entry_point, inputs))
    return cases


def _random_input(port: Port, random: np.random.Generator, plain_range: tuple[int, int]) -> Array:
    if port.type == "string":
        words = np.array(_WORDS, dtype=object)
        return np.asarray(words[random.integers(len(words), size=port.shape)], dtype=object)
    if port.type == "bool":
        return np.asarray(random.random(port.shape) < 0.5)
    if "int" not in port.type:
        return as_type(np.asarray(random.uniform(-1, 1, port.shape)), port.type)

    low, high = integer_range(port.type)
    # Every value of a quantised input has a meaning, so its whole range is used.
    if not port.step:
        low, high = plain_range[0], min(plain_range[1], high)
    dtype: Any = numpy_type(port.type)
    return np.asarray(random.integers(low, high, port.shape, dtype, endpoint=True))


def _cannot_make_input(model: Model, port: Port, problem: str) -> InputError:
    return InputError(
        f"{model.summary.path}: the input {port.name!r} {problem}, so the proof cannot make one.",
        "Give the model `test_data`.",
    )
