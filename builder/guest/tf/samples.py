"""The inputs that a model is calibrated and measured on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..tensorflow_messages import GraphPort
from ..wire import Array
from .frozen import FrozenModel, PortValues, tensor_spec
from .refusal import RefusalError, refusing

_SEEDED_SAMPLES = 4
_MOST_SAMPLES_MEASURED = 32


@dataclass(frozen=True)
class SampleSet:
    to_measure: list[PortValues]
    to_calibrate: list[PortValues]  # It is empty unless the user gave calibration data.


def samples_for(model: FrozenModel, calibration_path: str | None) -> SampleSet:
    """Prefer the user's data to made-up inputs, and refuse a model that cannot run on them."""
    if calibration_path:
        given = _calibration_samples(model, np.load(calibration_path))
        samples = SampleSet(to_measure=given[:_MOST_SAMPLES_MEASURED], to_calibrate=given)
        origin = "its calibration data"
    else:
        samples = SampleSet(to_measure=seeded_samples(model), to_calibrate=[])
        origin = "made-up inputs"
    with refusing(
        f"TensorFlow cannot run it on {origin}",
        "Check `inputs`, `outputs` and `shapes`, or give it real inputs as `calibration`.",
    ):
        model.run(samples.to_measure[:1])
    return samples


def seeded_samples(model: FrozenModel) -> list[PortValues]:
    random = np.random.default_rng(0)

    def one_sample() -> PortValues:
        return [_made_up_value(port, random) for port in model.inputs]

    return [one_sample() for _ in range(_SEEDED_SAMPLES)]


def _made_up_value(port: GraphPort, random: np.random.Generator) -> Array:
    if port.shape is None:
        raise RefusalError(
            f"the input {port.name!r} has no shape",
            f"State it, as in `shapes: {{{port.name}: [1, 224, 224, 3]}}`.",
        )
    shape = [1 if size == -1 else size for size in port.shape]
    if port.type == "string":
        return np.full(shape, b"text", dtype=object)
    if port.type.startswith(("float", "bfloat", "complex")):
        numpy_type = tensor_spec(port).dtype.as_numpy_dtype
        return np.asarray(random.uniform(-1, 1, shape)).astype(numpy_type)
    if not port.type.startswith(("int", "uint", "bool")):
        raise RefusalError(
            f"no value can be made up for the input {port.name!r}, which is {port.type}",
            "Cut the graph with `inputs`.",
        )
    # Bytes are usually pixels. Other integers are usually indexes, whose range is not known here.
    limit = 256 if port.type == "uint8" else 2
    return np.asarray(random.integers(limit, size=shape), port.type)


def _calibration_samples(model: FrozenModel, arrays: Mapping[str, Array]) -> list[PortValues]:
    stacks = []
    for index, port in enumerate(model.inputs):
        name = _array_name_for(model, index, list(arrays))
        stacks.append(_as_stack_of_inputs(name, arrays[name], port))
    if len({len(stack) for stack in stacks}) > 1:
        raise RefusalError(
            "its calibration arrays hold different numbers of samples",
            "Give each the same first axis.",
        )
    # A stack of scalars yields NumPy scalars, and the converter takes only arrays.
    return [list(map(np.asarray, sample)) for sample in zip(*stacks, strict=True)]


def _array_name_for(model: FrozenModel, index: int, array_names: Sequence[str]) -> str:
    """An array is named after its input or the input's position, with or without the signature."""
    name = model.inputs[index].name
    position = f"input_{index}"
    for candidate in (f"{model.signature}/{name}", f"{model.signature}/{position}", name, position):
        if candidate in array_names:
            return candidate
    if len(array_names) == len(model.inputs) == 1:
        return array_names[0]
    raise RefusalError(
        f"its calibration data has nothing for the input {name!r}",
        f"Name the arrays {', '.join(port.name for port in model.inputs)}.",
    )


def _as_stack_of_inputs(name: str, array: Array, port: GraphPort) -> Array:
    """Return an array in which each item along the first axis is a value for the port."""
    shape = port.shape or array.shape[1:]
    # People often stack samples along the batch axis. Each then becomes a batch of one.
    stack = array[:, np.newaxis] if array.ndim == len(shape) else array
    if not _fits(stack.shape[1:], shape):
        raise RefusalError(
            f"its calibration array {name!r} has shape {list(array.shape)}, and the input "
            f"{port.name!r} takes {list(shape)}",
            "Stack the samples along the first axis.",
        )
    with refusing(
        f"its calibration array {name!r} is not {port.type}",
        f"Save it as {port.type}.",
        native=True,
    ):
        converted = stack.astype(port.type)
    # Floats may be rounded, but any other change would calibrate on values that were never given.
    if converted.dtype.kind != "f" and not np.array_equal(converted, stack):
        raise RefusalError(
            f"its calibration array {name!r} holds values that are not {port.type}",
            f"Save it as {port.type}.",
        )
    return converted


def _fits(shape: Sequence[int], declared: Sequence[int]) -> bool:
    if len(shape) != len(declared):
        return False
    return all(wanted in (-1, size) for size, wanted in zip(shape, declared, strict=True))
