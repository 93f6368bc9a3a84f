"""The calls that a proof makes on a model."""

import numpy as np

from builder.guest.wire import Array, Call
from builder.models.model import Model
from builder.models.summary import Port
from builder.models.test_data import MAX_BYTES, Case
from builder.support.errors import InputError

ROUNDS = 2  # a second call shows whether state carries over as it should

# Plain integers are usually indexes or sizes, and only the model knows their range. These are
# tried in turn until the reference accepts one.
_INTEGER_RANGES = ((0, 7), (1, 1), (0, 0))
_WORDS = (b"alpha", b"beta", b"gamma delta", b"42")


def candidate_cases(model: Model) -> list[list[Case]]:
    """Alternative lists of cases. They differ only in their values, and each calls everything."""
    summary = model.summary
    given = list(model.test_data.cases) if model.test_data else []
    covered = {case.entry.key for case in given}
    # The first subgraph is also reached by a signature, so test data for one covers both.
    same_graph = bool(given) and len(summary.signatures) < 2
    entries = [
        entry
        for entry in (summary.main, *summary.signatures)
        if entry.key not in covered and not same_graph and not (given and entry.key is None)
    ]
    plain_integers = any("int" in p.type and not p.step for e in entries for p in e.inputs)

    def seeded(integers: tuple[int, int]) -> list[Case]:
        random = np.random.default_rng(0)
        return [
            Case(
                entry,
                [(port.name, _values(model, port, random, integers)) for port in entry.inputs],
            )
            for entry in entries
            for _ in range(ROUNDS)
        ]

    return [given + seeded(span) for span in _INTEGER_RANGES[: None if plain_integers else 1]]


def as_call(case: Case) -> Call:
    return Call(case.entry.key or "", case.inputs, [port.name for port in case.entry.outputs])


def _values(
    model: Model, port: Port, random: np.random.Generator, integers: tuple[int, int]
) -> Array:
    if min(port.shape, default=0) < 0 or port.elements * 8 > MAX_BYTES:
        raise _cannot_feed(model, port, f"has shape {list(port.shape)}")
    if port.type == "string":
        words = np.array(_WORDS, dtype=object)
        return np.asarray(words[random.integers(len(words), size=port.shape)], dtype=object)
    if port.type == "bool":
        return np.asarray(random.random(port.shape) < 0.5)
    if port.type not in np.sctypeDict:
        raise _cannot_feed(model, port, f"has type {port.type}")
    if "int" not in port.type:
        return np.asarray(random.uniform(-1, 1, port.shape)).astype(port.type)
    limits = np.iinfo(port.type)
    low, high = (limits.min, limits.max) if port.step else integers
    return np.asarray(random.integers(low, high, port.shape, port.type, endpoint=True))


def _cannot_feed(model: Model, port: Port, problem: str) -> InputError:
    return InputError(
        f"{model.summary.path}: the input {port.name!r} {problem}, so the proof cannot make one.",
        "Give the model `test_data`.",
    )
