"""Reads a .tflite file's structure. The file is mapped, and its weights are never touched."""

import glob
import mmap
import struct
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import tflite
from flatbuffers.number_types import Int32Flags

from builder.models.foreign import not_a_model
from builder.models.summary import EntryPoint, ModelSummary, OpUse, Port
from builder.support.errors import InputError, raise_together
from builder.support.units import MIB

MAX_ENTRIES = 2_000_000
"""Tensors, nodes and their operands in one model. Tables may overlap, so size is no bound."""

_KEPT_MAPPED = 16 * MIB
_SCHEMA_VERSION = 3
_BUILTIN_CODE_SLOT = 10
_OP_NAMES = {code: name for name, code in vars(tflite.BuiltinOperator).items() if name.isupper()}
_TYPE_NAMES = {code: n.lower() for n, code in vars(tflite.TensorType).items() if n.isupper()}

# What the generated accessors raise when an offset leads nowhere.
_DAMAGE = (struct.error, IndexError, TypeError, ValueError, OverflowError)


def read_model(path: Path) -> ModelSummary:
    if not path.is_file():
        problem = "is a folder, not a .tflite file" if path.is_dir() else "matches no file"
        raise InputError(f"{path} {problem}.", "Name a .tflite file, or a pattern of them.")
    try:
        with path.open("rb") as file:
            head = file.read(256)
            if head[4:8] != b"TFL3":
                raise not_a_model(path, head)
            data = _StrictMap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the file.") from error
    try:
        return _Reader(path, data).summary()
    except _DAMAGE as error:
        raise InputError(
            f"{path} is truncated or corrupt: parts of the model lie outside its {len(data):,} "
            "bytes, or contradict each other.",
            "Export, copy or download it again.",
        ) from error


def read_models(paths: Iterable[Path]) -> list[ModelSummary]:
    """Every model, or every reason why not."""
    models, errors = [], []
    for path in (match for pattern in paths for match in _expand(pattern)):
        try:
            models.append(read_model(path))
        except InputError as error:
            errors.append(error)
    raise_together(errors)
    return models


def _expand(pattern: Path) -> list[Path]:
    """Windows shells, and quotes, leave patterns to the program."""
    matches = [] if pattern.exists() else glob.glob(str(pattern), recursive=True)  # noqa: PTH207
    return sorted(map(Path, matches)) or [pattern]


class _StrictMap(mmap.mmap):
    def __getitem__(self, index: Any) -> Any:
        # A plain slice would quietly shorten a string that the end of the file cuts off.
        if isinstance(index, slice) and (index.stop or 0) >= len(self):
            raise IndexError("past the end")
        return super().__getitem__(index)


class _Reader:
    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self._path = path
        self._data = data
        self._model = tflite.Model.GetRootAs(data)
        self._entries = 0
        self._releases_pages = len(data) > _KEPT_MAPPED and hasattr(mmap, "MADV_DONTNEED")
        self._nodes: Counter[int] = Counter()
        self._types: defaultdict[int, set[str]] = defaultdict(set)
        self._quantized = False
        self._dequantized_from: dict[tuple[int, int], int] = {}

    def summary(self) -> ModelSummary:
        model = self._model
        if model.Version() != _SCHEMA_VERSION:
            raise InputError(
                f"{self._path} has schema version {model.Version()}; the runtime reads version 3.",
                "Convert the model again.",
            )
        self._check_buffers()
        model.Description()
        codes = [
            _op_code(code) for code in self._each(model.OperatorCodesLength, model.OperatorCodes)
        ]
        subgraphs = list(self._each(model.SubgraphsLength, model.Subgraphs))
        if not subgraphs:
            raise InputError(f"{self._path} has no graph in it.", "Convert the model again.")
        nodes = [tuple(self._read_nodes(n, graph, codes)) for n, graph in enumerate(subgraphs)]

        return ModelSummary(
            path=self._path,
            size=len(self._data),
            nodes=tuple(nodes),
            ops=self._ops(codes),
            main=self._main(subgraphs[0]),
            signatures=tuple(
                self._signature(signature, subgraphs)
                for signature in self._each(model.SignatureDefsLength, model.SignatureDefs)
            ),
            quantized=self._quantized,
            metadata=tuple(
                _text(m.Name()) for m in self._each(model.MetadataLength, model.Metadata)
            ),
        )

    def _each(self, length: Callable[[], int], item: Callable[[int], Any]) -> Iterator[Any]:
        count = length()
        if count * 4 > len(self._data):
            raise ValueError("a vector is longer than the file")
        self._entries += count
        if self._entries > MAX_ENTRIES:
            raise InputError(
                f"{self._path} has more than {MAX_ENTRIES:,} tensors, nodes and operands.",
                "Split the model, or export it again if it is corrupt.",
            )
        for number in range(count):
            yield item(number)
            # The kernel maps up to 2 MB of weights around each table. Hand them back.
            if number % 8 == 7 and self._releases_pages:
                self._data.madvise(mmap.MADV_DONTNEED)

    def _check_buffers(self) -> None:
        for buffer in self._each(self._model.BuffersLength, self._model.Buffers):
            buffer.DataAsNumpy()  # a view: it checks the bounds and reads nothing
            if buffer.Offset() > 1 and buffer.Offset() + buffer.Size() > len(self._data):
                raise ValueError("weights end after the file does")

    def _read_nodes(
        self, number: int, subgraph: Any, codes: list[tuple[str, int, bool]]
    ) -> Iterator[str]:
        subgraph.Name()
        types = [self._tensor_type(t) for t in self._each(subgraph.TensorsLength, subgraph.Tensors)]
        for node in self._each(subgraph.OperatorsLength, subgraph.Operators):
            inputs = list(self._each(node.InputsLength, node.Inputs))
            outputs = list(self._each(node.OutputsLength, node.Outputs))
            node.CustomOptionsAsNumpy()
            self._check_extent(node.BuiltinOptions())
            code = node.OpcodeIndex()
            self._nodes[code] += 1
            # -1 stands for an optional operand that is left out.
            self._types[code].update(_at(types, index) for index in inputs + outputs if index != -1)
            if _at(codes, code)[0] == "DEQUANTIZE" and inputs and outputs:
                self._dequantized_from[number, outputs[0]] = inputs[0]
            yield codes[code][0]

    def _tensor_type(self, tensor: Any) -> str:
        tensor.Name()
        tensor.ShapeAsNumpy()
        if tensor.Buffer() >= max(1, self._model.BuffersLength()):
            raise ValueError("no such buffer")
        if (quantization := tensor.Quantization()) and quantization.ScaleLength():
            quantization.ScaleAsNumpy()
            quantization.ZeroPointAsNumpy()
            self._quantized = True
        return _type_name(tensor)

    def _check_extent(self, table: Any) -> None:
        """Check a table whose fields we do not read: its layout states its size."""
        if table is not None:
            layout = table.Pos - struct.unpack_from("<i", self._data, table.Pos)[0]
            layout_size, size = struct.unpack_from("<HH", self._data, layout)
            if layout < 0 or max(layout + layout_size, table.Pos + size) > len(self._data):
                raise ValueError("a table ends after the file does")

    def _ops(self, codes: list[tuple[str, int, bool]]) -> tuple[OpUse, ...]:
        nodes: Counter[tuple[str, int, bool]] = Counter()
        types: defaultdict[tuple[str, int, bool], set[str]] = defaultdict(set)
        for index, count in self._nodes.items():  # the table may list one op twice
            nodes[codes[index]] += count
            types[codes[index]] |= self._types[index]
        return tuple(OpUse(*op, nodes[op], tuple(sorted(types[op]))) for op in sorted(nodes))

    def _main(self, subgraph: Any) -> EntryPoint:
        def ports(indexes: Iterator[int]) -> tuple[Port, ...]:
            return tuple(self._port(0, subgraph, index, None) for index in indexes)

        return EntryPoint(
            None,
            ports(self._each(subgraph.InputsLength, subgraph.Inputs)),
            ports(self._each(subgraph.OutputsLength, subgraph.Outputs)),
        )

    def _signature(self, signature: Any, subgraphs: list[Any]) -> EntryPoint:
        number = signature.SubgraphIndex()

        def ports(entries: Iterator[Any]) -> tuple[Port, ...]:
            return tuple(
                self._port(number, _at(subgraphs, number), entry.TensorIndex(), _text(entry.Name()))
                for entry in entries
            )

        return EntryPoint(
            _text(signature.SignatureKey()),
            ports(self._each(signature.InputsLength, signature.Inputs)),
            ports(self._each(signature.OutputsLength, signature.Outputs)),
        )

    def _port(self, number: int, subgraph: Any, index: int, name: str | None) -> Port:
        def tensor_at(position: int) -> Any:
            return subgraph.Tensors(_at(range(subgraph.TensorsLength()), position))

        tensor = tensor_at(index)
        shape = tuple(self._each(tensor.ShapeLength, tensor.Shape))
        declared = tuple(self._each(tensor.ShapeSignatureLength, tensor.ShapeSignature))
        scaled = tensor_at(self._dequantized_from.get((number, index), index)).Quantization()
        return Port(
            name=_text(tensor.Name()) if name is None else name,
            type=_type_name(tensor),
            shape=shape,
            declared_shape=declared or shape,
            step=scaled.Scale(0) if scaled and scaled.ScaleLength() else 0.0,
            zero_point=scaled.ZeroPoint(0) if scaled and scaled.ZeroPointLength() else 0,
        )


def _op_code(code: Any) -> tuple[str, int, bool]:
    """An op's name, its version and whether it is custom."""
    # The runtime takes the larger of the old and new fields. The accessor picks by another rule.
    number = max(code.DeprecatedBuiltinCode(), code._tab.GetSlot(_BUILTIN_CODE_SLOT, 0, Int32Flags))
    if number == tflite.BuiltinOperator.CUSTOM:
        return _text(code.CustomCode()), code.Version(), True
    return _OP_NAMES.get(number, f"BUILTIN_{number}"), code.Version(), False


def _type_name(tensor: Any) -> str:
    return str(_TYPE_NAMES.get(tensor.Type(), f"type_{tensor.Type()}"))


def _at(items: Any, index: int) -> Any:
    if index < 0:  # Python would count from the end
        raise IndexError(index)
    return items[index]


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")
