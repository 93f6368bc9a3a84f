"""Reads a model's own test cases from an .npz file.

An array is named after an input or output, or after its position (`input_0`, `output_0`). With
several signatures, its name starts with `SIGNATURE/`. An extra first axis holds several cases.
"""

import zipfile
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from builder.guest.wire import Array, Tensors
from builder.models.summary import EntryPoint, ModelSummary, Port
from builder.support.errors import InputError
from builder.support.units import GIB

MAX_BYTES = 1 * GIB

# These are NumPy's letters for booleans, signed and unsigned integers, floats and complex numbers.
_NUMERIC_KINDS = "biufc"


@dataclass(frozen=True)
class Case:
    """A test case is one call of a model."""

    entry: EntryPoint
    inputs: Tensors
    expected: Tensors | None = None
    """With None, the reference runtime supplies the expected outputs."""


@dataclass(frozen=True)
class TestData:
    path: Path
    cases: tuple[Case, ...] = field(compare=False)
    origin: str = "test_data"
    """This says where the expected outputs came from, for the report of a check."""


class _PortArray(NamedTuple):
    """The array of this name holds the values of this port."""

    name: str
    port: Port


def read_test_data(path: Path, model: ModelSummary) -> TestData:
    arrays = load_arrays(path)
    unused = set(arrays)
    cases: list[Case] = []
    for entry in (*model.signatures, model.main):
        prefixes = _name_prefixes(entry, model)
        inputs = _match_arrays(entry.inputs, "input", prefixes, unused)
        outputs = _match_arrays(entry.outputs, "output", prefixes, unused)
        if outputs and len(inputs) == len(entry.inputs):
            unused -= {match.name for match in inputs + outputs}
            cases += _split_into_cases(path, entry, arrays, inputs, outputs)
    if unused or not cases:
        raise _does_not_fit(path, model, unused)
    return TestData(path, tuple(cases))


def load_arrays(path: Path) -> dict[str, Array]:
    try:
        # The size is checked first, because a small archive can unpack to fill the memory.
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path} unpacks to more than 1 GiB.", "Keep fewer cases.")
        with np.load(path, allow_pickle=False) as arrays:
            return {name: np.asarray(arrays[name]) for name in arrays.files}
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not an .npz file of plain arrays: {error}.", "Write it with numpy.savez."
        ) from error


def _name_prefixes(entry: EntryPoint, model: ModelSummary) -> list[str]:
    """A signature's key may be left out of the names only if the model has no other."""
    if not entry.key:
        return [""]
    if len(model.signatures) == 1:
        return [f"{entry.key}/", ""]
    return [f"{entry.key}/"]


def _match_arrays(
    ports: Sequence[Port], role: str, prefixes: Sequence[str], available: Collection[str]
) -> list[_PortArray]:
    """Find the array for each port that has one."""
    matches = []
    for position, port in enumerate(ports):
        # Another port's own name wins over this one's position: Keras starts at `input_1`.
        other_names = {other.name for other in ports if other != port}
        spellings = [name for name in (f"{role}_{position}", port.name) if name not in other_names]
        for prefix, spelling in product(prefixes, spellings):
            if prefix + spelling in available:
                matches.append(_PortArray(prefix + spelling, port))
                break
    return matches


def _does_not_fit(path: Path, model: ModelSummary, unused: Collection[str]) -> InputError:
    entry = model.signatures[0] if model.signatures else model.main
    prefix = f"{entry.key}/" if len(model.signatures) > 1 else ""
    wanted = ", ".join(prefix + port.name for port in entry.inputs + entry.outputs)
    found = ", ".join(sorted(unused)) or "an empty file"
    return InputError(
        f"{path} does not fit {model.path.name}: {found} makes no complete case.",
        f"Save every input and at least one output, as {wanted} "
        f"or as {prefix}input_0, {prefix}output_0 and so on.",
    )


def _split_into_cases(
    path: Path,
    entry: EntryPoint,
    arrays: Mapping[str, Array],
    inputs: list[_PortArray],
    outputs: list[_PortArray],
) -> list[Case]:
    # In a stack, the first axis counts the cases. A lone case is given such an axis.
    stacks = {name: arrays[name] for name, _ in inputs + outputs}
    has_case_axis = [arrays[name].ndim == len(port.shape) + 1 for name, port in inputs]
    if not inputs or not all(has_case_axis):
        stacks = {name: array[np.newaxis] for name, array in stacks.items()}

    case_count = _count_cases(path, stacks.values())
    for name, port in inputs:
        _require_shape(path, name, stacks[name].shape[1:], port)

    def tensors(index: int, matches: list[_PortArray]) -> Tensors:
        return [
            (port.name, _as_port_type(path, name, stacks[name][index], port))
            for name, port in matches
        ]

    return [
        Case(entry, tensors(index, inputs), tensors(index, outputs)) for index in range(case_count)
    ]


def _count_cases(path: Path, stacks: Collection[Array]) -> int:
    counts = {len(stack) if stack.ndim else 0 for stack in stacks}
    if len(counts) > 1 or 0 in counts:
        raise InputError(
            f"{path}: the arrays do not hold the same number of cases.",
            "Give each the same first axis, with at least one case.",
        )
    return counts.pop()


def _require_shape(path: Path, name: str, shape: tuple[int, ...], port: Port) -> None:
    declared = port.declared_shape
    sizes_fit = all(wanted in (-1, size) for size, wanted in zip(shape, declared, strict=False))
    if len(shape) != len(declared) or not sizes_fit:
        raise InputError(
            f"{path}: {name} has shape {list(shape)}, and the model takes {list(declared)}.",
            "Reshape it. An extra first axis on every array holds several cases.",
        )


def _as_port_type(path: Path, name: str, value: Array, port: Port) -> Array:
    """Floats may be rounded to the port's precision. Anything else must convert exactly."""
    array = np.asarray(value)
    if port.type == "string" and np.issubdtype(array.dtype, np.character):
        encoded = np.char.encode(array) if np.issubdtype(array.dtype, np.str_) else array
        return encoded.astype(object)
    if port.type in np.sctypeDict and array.dtype.kind in _NUMERIC_KINDS:
        with np.errstate(all="ignore"):
            converted = array.astype(port.type)
        if np.issubdtype(converted.dtype, np.inexact) or np.array_equal(converted, array):
            return converted
    raise InputError(
        f"{path}: {name} holds {array.dtype} values that are not {port.type}, as the model needs.",
        f"Save it as {port.type}.",
    )
