"""Reads a model's own test cases from an .npz file.

An array is named after an input or output, or after its position (`input_0`, `output_0`). With
several signatures, its name starts with `SIGNATURE/`. An extra first axis holds several cases.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from builder.guest.wire import Array, Tensors
from builder.models.npz_file import MAX_BYTES, NpzFile, StoredArray, open_npz
from builder.models.port_values import as_type, numpy_type
from builder.models.summary import EntryPoint, ModelSummary, Port
from builder.support.errors import InputError

MAX_CASES = 100_000

CheckedArrays = set[tuple[Path, str, str]]
"""Each array of this file and name is known to convert to this type."""

# A string becomes a Python object, which takes about this much beyond its letters.
_BYTES_PER_STRING = 48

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
    """This file is known to fit its model. A plan of many models holds none of their arrays."""

    path: Path
    model: ModelSummary = field(compare=False, repr=False)
    origin: str = "test_data"
    """This says where the expected outputs came from, for the report of a check."""
    covered: frozenset[str | None] = frozenset()
    """These are the keys of the entry points that it has cases for."""

    def load_cases(self) -> list[Case]:
        with open_npz(self.path) as file:
            stacks = _find_stacks(self.path, file.arrays, self.model)
            return [case for stack in stacks for case in _load_stack(self.path, file, stack)]


class _PortArray(NamedTuple):
    """The array of this name holds the values of this port."""

    name: str
    port: Port


class _Stack(NamedTuple):
    """These arrays hold the cases of one entry point."""

    entry: EntryPoint
    inputs: list[_PortArray]
    outputs: list[_PortArray]
    has_case_axis: bool
    case_count: int


def read_test_data(
    path: Path, model: ModelSummary, checked: CheckedArrays | None = None
) -> TestData:
    """Check every value of the file. Models that share `checked` read a common file only once."""
    checked = set() if checked is None else checked
    with open_npz(path) as file:
        stacks = _find_stacks(path, file.arrays, model)
        for name, port in _port_arrays(stacks):
            if (path, name, port.type) not in checked:
                for _piece in _converted_pieces(path, file, name, port):
                    pass
                checked.add((path, name, port.type))
    return TestData(path, model, covered=frozenset(stack.entry.key for stack in stacks))


def _find_stacks(
    path: Path, arrays: Mapping[str, StoredArray], model: ModelSummary
) -> list[_Stack]:
    unused = set(arrays)
    stacks = []
    for entry in (*model.signatures, model.main):
        prefixes = _name_prefixes(entry, model)
        inputs = _match_arrays(entry.inputs, "input", prefixes, unused)
        outputs = _match_arrays(entry.outputs, "output", prefixes, unused)
        if outputs and len(inputs) == len(entry.inputs):
            unused -= {match.name for match in inputs + outputs}
            stacks.append(_as_stack(path, entry, arrays, inputs, outputs))
    if unused or not stacks:
        raise _does_not_fit(path, model, unused)

    if sum(stack.case_count for stack in stacks) > MAX_CASES:
        raise InputError(f"{path} holds more than {MAX_CASES:,} cases.", "Keep fewer cases.")
    if sum(_loaded_bytes(arrays[name], port) for name, port in _port_arrays(stacks)) > MAX_BYTES:
        raise InputError(f"{path} takes more than 1 GiB in the model's types.", "Keep fewer cases.")
    return stacks


def _port_arrays(stacks: Sequence[_Stack]) -> list[_PortArray]:
    return [match for stack in stacks for match in stack.inputs + stack.outputs]


def _loaded_bytes(array: StoredArray, port: Port) -> int:
    if (dtype := numpy_type(port.type)) is not None:
        return array.size * dtype.itemsize
    return array.size * (array.dtype.itemsize + _BYTES_PER_STRING)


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
    owners = Counter(port.name for port in set(ports))
    for position, port in enumerate(ports):
        # Another port's own name wins over this one's position: Keras starts at `input_1`.
        spellings = [
            name
            for name in (f"{role}_{position}", port.name)
            if owners[name] == (1 if name == port.name else 0)
        ]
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


def _as_stack(
    path: Path,
    entry: EntryPoint,
    arrays: Mapping[str, StoredArray],
    inputs: list[_PortArray],
    outputs: list[_PortArray],
) -> _Stack:
    # In a stack, the first axis counts the cases. A lone case is given such an axis.
    shapes = {name: arrays[name].shape for name, _ in inputs + outputs}
    one_more_axis = [len(shapes[name]) == len(port.shape) + 1 for name, port in inputs]
    has_case_axis = bool(inputs) and all(one_more_axis)
    if not has_case_axis:
        shapes = {name: (1, *shape) for name, shape in shapes.items()}

    case_count = _count_cases(path, shapes.values())
    for name, port in inputs:
        _require_shape(path, name, shapes[name][1:], port)
    return _Stack(entry, inputs, outputs, has_case_axis, case_count)


def _load_stack(path: Path, file: NpzFile, stack: _Stack) -> Iterator[Case]:
    def load(matches: list[_PortArray]) -> Tensors:
        return [(port.name, _load_array(path, file, name, port)) for name, port in matches]

    def of_case(index: int, tensors: Tensors) -> Tensors:
        # The dots keep a single value an array.
        return [(name, array[index, ...]) for name, array in tensors]

    inputs, outputs = load(stack.inputs), load(stack.outputs)
    if not stack.has_case_axis:
        yield Case(stack.entry, inputs, outputs)
        return
    for index in range(stack.case_count):
        yield Case(stack.entry, of_case(index, inputs), of_case(index, outputs))


def _load_array(path: Path, file: NpzFile, name: str, port: Port) -> Array:
    stored = file.arrays[name]
    values = np.empty(stored.size, object if port.type == "string" else numpy_type(port.type))
    filled = 0
    for piece in _converted_pieces(path, file, name, port):
        values[filled : filled + len(piece)] = piece
        filled += len(piece)
    return values.reshape(stored.shape, order=stored.order)


def _converted_pieces(path: Path, file: NpzFile, name: str, port: Port) -> Iterator[Array]:
    # An empty array has no pieces, but its type must fit too.
    _as_port_type(path, name, np.empty(0, file.arrays[name].dtype), port)
    for piece in file.pieces(name):
        yield _as_port_type(path, name, piece, port)


def _count_cases(path: Path, shapes: Collection[tuple[int, ...]]) -> int:
    counts = {shape[0] if shape else 0 for shape in shapes}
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


def _as_port_type(path: Path, name: str, array: Array, port: Port) -> Array:
    """Floats may be rounded to the port's precision. Anything else must convert exactly."""
    if port.type == "string" and np.issubdtype(array.dtype, np.character):
        return (_encoded(array) if array.dtype.kind == "U" else array).astype(object)
    dtype = numpy_type(port.type)
    if dtype is not None and array.dtype.kind in _NUMERIC_KINDS:
        with np.errstate(all="ignore"):
            converted = as_type(array, port.type)
        if np.issubdtype(converted.dtype, np.inexact) or np.array_equal(converted, array):
            return converted
    raise InputError(
        f"{path}: {name} holds {array.dtype} values that are not {port.type}, as the model needs.",
        f"Save it as {port.type if dtype is None else dtype}, with values that fit.",
    )


def _encoded(texts: Array) -> Array:
    """NumPy stores each letter as a 32-bit number, and does not check it when it reads a file."""
    letters = texts.view(np.dtype(np.uint32).newbyteorder(texts.dtype.byteorder))
    if letters.max(initial=0) > sys.maxunicode:
        raise ValueError("its text is not Unicode")
    return np.char.encode(texts)
