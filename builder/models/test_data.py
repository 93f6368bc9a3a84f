"""Reads a model's own test cases from an .npz file.

An array is named after an input or output, or after its position (`input_0`, `output_0`). With
several signatures, its name starts with `SIGNATURE/`. An extra first axis holds several cases.
"""

import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from builder.guest.wire import Array, Tensors
from builder.models.summary import EntryPoint, ModelSummary, Port
from builder.support.errors import InputError
from builder.support.units import GIB

MAX_BYTES = 1 * GIB


@dataclass(frozen=True)
class Case:
    entry: EntryPoint
    inputs: Tensors
    expected: Tensors | None = None  # None leaves it to the reference runtime


@dataclass(frozen=True)
class TestData:
    path: Path
    cases: tuple[Case, ...] = field(compare=False)
    origin: str = "test_data"  # of the expected outputs


def read_test_data(path: Path, model: ModelSummary) -> TestData:
    arrays = load_arrays(path)
    unused, cases = set(arrays), []
    for entry in (*model.signatures, model.main):
        prefixes = [f"{entry.key}/"] * bool(entry.key) + [""] * (len(model.signatures) < 2)
        inputs = _find(arrays, prefixes or [""], entry.inputs, "input", unused)
        outputs = _find(arrays, prefixes or [""], entry.outputs, "output", unused)
        if outputs and len(inputs) == len(entry.inputs):
            unused -= {name for name, _ in inputs + outputs}
            cases += _cases(path, entry, arrays, inputs, outputs)
    if unused or not cases:
        entry = model.signatures[0] if model.signatures else model.main
        prefix = f"{entry.key}/" if len(model.signatures) > 1 else ""
        names = ", ".join(prefix + port.name for port in entry.inputs + entry.outputs)
        raise InputError(
            f"{path} does not fit {model.path.name}: "
            f"{', '.join(sorted(unused)) or 'an empty file'} makes no complete case.",
            f"Save every input and at least one output, as {names} "
            f"or as {prefix}input_0, {prefix}output_0 and so on.",
        )
    return TestData(path, tuple(cases))


def load_arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than 1 GiB.", "Keep fewer cases.")
        with np.load(path, allow_pickle=False) as arrays:
            return {name: np.asarray(arrays[name]) for name in arrays.files}
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not an .npz file of plain arrays: {error}.", "Write it with numpy.savez."
        ) from error


def _find(
    arrays: Mapping[str, Array],
    prefixes: Sequence[str],
    ports: Sequence[Port],
    role: str,
    unused: set[str],
) -> list[tuple[str, Port]]:
    """The array that stands for each port, where there is one."""
    found = []
    for index, port in enumerate(ports):
        names = [prefix + name for prefix in prefixes for name in (f"{role}_{index}", port.name)]
        # A port's own name wins: Keras calls its first input `input_1`.
        taken = {prefix + other.name for prefix in prefixes for other in ports if other != port}
        if name := next((n for n in names if n in arrays and n in unused - taken), None):
            found.append((name, port))
    return found


def _cases(
    path: Path,
    entry: EntryPoint,
    arrays: Mapping[str, Array],
    inputs: list[tuple[str, Port]],
    outputs: list[tuple[str, Port]],
) -> list[Case]:
    stacked = bool(inputs) and all(
        arrays[name].ndim == len(port.shape) + 1 for name, port in inputs
    )
    stacks = {name: arrays[name] if stacked else arrays[name][None] for name, _ in inputs + outputs}
    counts = {stack.shape[0] if stack.ndim else 0 for stack in stacks.values()}
    if len(counts) > 1 or 0 in counts:
        raise InputError(
            f"{path}: the arrays do not hold the same number of cases.",
            "Give each the same first axis, with at least one case.",
        )
    for name, port in inputs:
        shape, declared = stacks[name].shape[1:], port.declared_shape
        if len(shape) != len(declared) or any(
            d not in (-1, s) for s, d in zip(shape, declared, strict=True)
        ):
            raise InputError(
                f"{path}: {name} has shape {list(shape)}, and the model takes {list(declared)}.",
                "Reshape it. An extra first axis on every array holds several cases.",
            )

    def case(index: int, found: list[tuple[str, Port]]) -> Tensors:
        return [
            (port.name, _as_type(path, name, stacks[name][index], port)) for name, port in found
        ]

    return [Case(entry, case(i, inputs), case(i, outputs)) for i in range(counts.pop())]


def _as_type(path: Path, name: str, value: Array, port: Port) -> Array:
    """Floats may be rounded to the port's precision. Anything else must convert exactly."""
    array, textual = np.asarray(value), np.asarray(value).dtype.kind in "SU"
    if textual and port.type == "string":
        encoded = np.char.encode(array) if array.dtype.kind == "U" else array
        return encoded.astype(object)
    if not textual and port.type in np.sctypeDict and array.dtype.kind in "biufc":
        with np.errstate(all="ignore"):
            converted = array.astype(port.type)
        if converted.dtype.kind in "fc" or np.array_equal(converted, array):
            return converted
    raise InputError(
        f"{path}: {name} holds {array.dtype} values that are not {port.type}, as the model needs.",
        f"Save it as {port.type}.",
    )
