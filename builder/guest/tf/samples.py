"""The inputs that a model is calibrated and measured on."""

from collections.abc import Mapping

import numpy as np

from ..wire import Array
from .frozen import Frozen, GraphPort, Sample
from .refusal import RefusalError

_SEEDED = 4


def seeded_samples(model: Frozen) -> list[Sample]:
    random = np.random.default_rng(0)

    def values(port: GraphPort) -> Array:
        if port.shape is None:
            raise RefusalError(
                f"the input {port.name!r} has no shape",
                f"State it, as in `shapes: {{{port.name}: [1, 224, 224, 3]}}`.",
            )
        shape = [abs(size) for size in port.shape]
        if port.type == "string":
            return np.full(shape, b"text", dtype=object)
        if port.type.startswith(("float", "bfloat", "complex")):
            return np.asarray(random.uniform(-1, 1, shape)).astype(port.spec().dtype.as_numpy_dtype)
        # Other integers are usually indexes, of which only the model knows the range.
        return np.asarray(
            random.integers(256 if port.type == "uint8" else 2, size=shape), port.type
        )

    return [[values(port) for port in model.inputs] for _ in range(_SEEDED)]


def calibration_samples(model: Frozen, arrays: Mapping[str, Array]) -> list[Sample]:
    stacks = []
    for index, port in enumerate(model.inputs):
        names = [p + n for p in (f"{model.signature}/", "") for n in (port.name, f"input_{index}")]
        names += list(arrays) if len(arrays) == len(model.inputs) == 1 else []
        if (name := next((name for name in names if name in arrays), None)) is None:
            raise RefusalError(
                f"its calibration data has nothing for the input {port.name!r}",
                f"Name the arrays {', '.join(port.name for port in model.inputs)}.",
            )
        stacks.append(_stack(name, arrays[name], port))
    if len({len(stack) for stack in stacks}) > 1:
        raise RefusalError(
            "its calibration arrays hold different numbers of samples",
            "Give each the same first axis.",
        )
    return [list(map(np.asarray, sample)) for sample in zip(*stacks, strict=True)]


def _stack(name: str, array: Array, port: GraphPort) -> Array:
    """Samples along a first axis of their own, which may have taken the place of the batch."""
    shape = port.shape or array.shape[1:]
    stack = array[:, None] if array.ndim == len(shape) else array
    if stack.ndim != len(shape) + 1 or any(
        wanted not in (-1, size) for size, wanted in zip(stack.shape[1:], shape, strict=True)
    ):
        raise RefusalError(
            f"its calibration array {name!r} has shape {list(array.shape)}, and the input "
            f"{port.name!r} takes {list(shape)}",
            "Stack the samples along the first axis.",
        )
    converted = stack.astype(port.type)
    if converted.dtype.kind != "f" and not np.array_equal(converted, stack):
        raise RefusalError(
            f"its calibration array {name!r} holds values that are not {port.type}",
            f"Save it as {port.type}.",
        )
    return converted
