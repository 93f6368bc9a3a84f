"""Walks a model's tables once, to sum up its ops, types and entry points.

Some accessors are called for nothing but the error that they raise when their field lies outside
the file. That is how a truncated model is noticed without reading its weights.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import tflite
from flatbuffers.number_types import Int32Flags

from builder.models.flex_nodes import FLEX_PREFIX, FlexNode
from builder.models.flex_reader import read_flex_node
from builder.models.mapped_file import MappedFile, checked_item
from builder.models.operands import first_bytes_of_fields, read_operand
from builder.models.summary import EntryPoint, ModelSummary, OpUse, Port
from builder.support.errors import InputError
from builder.toolchain.forms import NodeTraits, Operand
from builder.toolchain.model_format import op_name, type_name

_SCHEMA_VERSION = 3
_BUILTIN_CODE_SLOT = 10
_OMITTED_OPERAND = -1
_MOST_DIMENSIONS = 256


class _OpCode(NamedTuple):
    name: str
    version: int
    custom: bool


class Summarizer:
    def __init__(self, file: MappedFile) -> None:
        self._file = file
        self._model = tflite.Model.GetRootAs(file.data)
        self._subgraphs: list[Any] = []
        self._op_codes: list[_OpCode] = []
        # The inner dictionaries are sets that keep the order of the model's nodes.
        self._traits_by_op: defaultdict[_OpCode, Counter[NodeTraits]] = defaultdict(Counter)
        self._flex_nodes: list[FlexNode] = []
        self._quantized = False
        # For a subgraph and the output of a DEQUANTIZE node, this gives the node's input.
        self._dequantized_from: dict[tuple[int, int], int] = {}

    def summarize(self) -> ModelSummary:
        file = self._file
        model = self._model
        if model.Version() != _SCHEMA_VERSION:
            raise InputError(
                f"{file.path} has schema version {model.Version()}; the runtime reads version 3.",
                "Convert the model again.",
            )
        self._check_buffers()
        model.Description()
        self._op_codes = [_op_code(file, table) for table in file.items(model, "OperatorCodes")]
        self._subgraphs = list(file.items(model, "Subgraphs"))
        if not self._subgraphs:
            raise InputError(f"{file.path} has no graph in it.", "Convert the model again.")

        # The nodes come first, because the ops and the ports use what is noted on the way.
        nodes = tuple(self._read_nodes(index) for index in range(len(self._subgraphs)))
        return ModelSummary(
            path=file.path,
            size=file.size,
            nodes=nodes,
            ops=tuple(self._op_uses()),
            main=EntryPoint(None, self._main_ports("Inputs"), self._main_ports("Outputs")),
            signatures=tuple(map(self._signature, file.items(model, "SignatureDefs"))),
            quantized=self._quantized,
            metadata=tuple(file.name(entry.Name()) for entry in file.items(model, "Metadata")),
            flex_nodes=tuple(dict.fromkeys(self._flex_nodes)),
        )

    def _check_buffers(self) -> None:
        for buffer in self._file.items(self._model, "Buffers"):
            # This makes a view, which checks the bounds and reads nothing.
            buffer.DataAsNumpy()
            # A model of over 2 GB keeps its weights after the tables, at these offsets.
            if buffer.Offset() > 1 and buffer.Offset() + buffer.Size() > self._file.size:
                raise ValueError("weights end after the file does")

    def _read_nodes(self, subgraph_index: int) -> tuple[str, ...]:
        """Count a subgraph's nodes and note their traits. Return the op of each."""
        subgraph = self._subgraphs[subgraph_index]
        subgraph.Name()
        tensors = [self._read_tensor(tensor) for tensor in self._file.items(subgraph, "Tensors")]
        op_names = []
        for node in self._file.items(subgraph, "Operators"):
            inputs = self._file.numbers(node, "Inputs")
            outputs = self._file.numbers(node, "Outputs")
            node.CustomOptionsAsNumpy()
            traits = NodeTraits(
                _operands(tensors, inputs), _operands(tensors, outputs), self._read_options(node)
            )

            op = checked_item(self._op_codes, node.OpcodeIndex())
            op_names.append(op.name)
            self._traits_by_op[op][traits] += 1
            if op.custom and op.name.startswith(FLEX_PREFIX):
                flex_node = read_flex_node(self._file, self._model, subgraph, node, op.name, traits)
                self._flex_nodes.append(flex_node)
            if op.name == "DEQUANTIZE" and inputs and outputs:
                self._dequantized_from[subgraph_index, outputs[0]] = inputs[0]
        return tuple(op_names)

    def _read_options(self, node: Any) -> bytes:
        options = node.BuiltinOptions() or node.BuiltinOptions2()
        if options is None:
            return b""
        self._file.require_whole_table(options)
        return first_bytes_of_fields(options)

    def _read_tensor(self, tensor: Any) -> Operand:
        """Check a tensor, and note whether it is quantised."""
        tensor.Name()
        tensor.ShapeAsNumpy()
        # Buffer 0 stands for no data, even in a model that lists no buffers.
        if tensor.Buffer() >= max(1, self._model.BuffersLength()):
            raise ValueError("no such buffer")
        quantization = tensor.Quantization()
        if quantization and quantization.ScaleLength():
            quantization.ScaleAsNumpy()
            quantization.ZeroPointAsNumpy()
            self._quantized = True
        operand = read_operand(tensor)
        # These encodings keep their scales in tensors of their own.
        self._quantized |= operand.encoding in ("block", "axes")
        return operand

    def _op_uses(self) -> Iterator[OpUse]:
        for op in sorted(self._traits_by_op):
            traits, counts = zip(*self._traits_by_op[op].items(), strict=True)
            types = tuple(sorted({name for node in traits for name in node.types}))
            yield OpUse(op.name, op.version, op.custom, sum(counts), types, traits, counts)

    def _main_ports(self, field: str) -> tuple[Port, ...]:
        tensor_indexes = self._file.numbers(self._subgraphs[0], field)
        return tuple(self._port(0, tensor_index) for tensor_index in tensor_indexes)

    def _signature(self, signature: Any) -> EntryPoint:
        name = self._file.name

        def ports(field: str) -> tuple[Port, ...]:
            return tuple(
                self._port(signature.SubgraphIndex(), entry.TensorIndex(), name(entry.Name()))
                for entry in self._file.items(signature, field)
            )

        return EntryPoint(name(signature.SignatureKey()), ports("Inputs"), ports("Outputs"))

    def _port(self, subgraph_index: int, tensor_index: int, name: str | None = None) -> Port:
        """Describe a tensor as a port. A signature gives it a name of its own."""
        self._file.ports.spend()
        tensor = self._tensor(subgraph_index, tensor_index)
        shape = tuple(self._file.numbers(tensor, "Shape"))
        declared_shape = tuple(self._file.numbers(tensor, "ShapeSignature"))
        if max(len(shape), len(declared_shape)) > _MOST_DIMENSIONS:
            raise ValueError("no tensor has so many dimensions")
        # A float that was just dequantised still moves in the steps of the tensor before it.
        quantized_index = self._dequantized_from.get((subgraph_index, tensor_index), tensor_index)
        quantization = self._tensor(subgraph_index, quantized_index).Quantization()
        has_scale = quantization and quantization.ScaleLength()
        has_zero_point = quantization and quantization.ZeroPointLength()
        return Port(
            name=self._file.name(tensor.Name()) if name is None else name,
            type=type_name(tensor.Type()),
            shape=shape,
            declared_shape=declared_shape or shape,
            step=quantization.Scale(0) if has_scale else 0.0,
            zero_point=quantization.ZeroPoint(0) if has_zero_point else 0,
        )

    def _tensor(self, subgraph_index: int, tensor_index: int) -> Any:
        subgraph = checked_item(self._subgraphs, subgraph_index)
        if not 0 <= tensor_index < subgraph.TensorsLength():
            raise IndexError(tensor_index)
        return subgraph.Tensors(tensor_index)


def _operands(tensors: list[Operand], indexes: list[int]) -> tuple[Operand | None, ...]:
    return tuple(
        None if index == _OMITTED_OPERAND else checked_item(tensors, index) for index in indexes
    )


def _op_code(file: MappedFile, table: Any) -> _OpCode:
    file.op_codes.spend()
    # The runtime takes the larger of the old and new fields. The accessor picks by another rule.
    new_field = table._tab.GetSlot(_BUILTIN_CODE_SLOT, 0, Int32Flags)
    code = max(table.DeprecatedBuiltinCode(), new_field)
    if code == tflite.BuiltinOperator.CUSTOM:
        return _OpCode(file.name(table.CustomCode()), table.Version(), custom=True)
    return _OpCode(op_name(code), table.Version(), custom=False)
