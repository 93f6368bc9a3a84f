"""Writes small .tflite models without TensorFlow, for the examples and the tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tflite
from flatbuffers import flexbuffers

from table_writer import TableWriter, member
from tensor_data import Array, Dimension, Sparsity, to_bytes, type_of

OpCode = tuple[str | int, int]  # a built-in op's name or number, or a custom op's name; its version
ABSENT = -1  # This stands in the place of an optional tensor.
_ALIGNMENT = 16  # The schema asks this of weights.


@dataclass(frozen=True)
class Blocks:
    """Quantisation whose scales and zero points are tensors, given by their indices."""

    scales: int
    size: int
    zero_points: int = ABSENT
    shape: Sequence[int] | None = None
    axes: Sequence[int] | None = None  # These make it multi-axis in place of blockwise.


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Sequence[int]  # -1 where the size may change
    type: str = "float32"
    scale: float | Sequence[float] | Array | None = None  # one, or one for each channel
    zero_point: int | Sequence[int] | Array = 0
    data: bytes = b""
    channel_axis: int = 0
    blocks: Blocks | None = None
    sparsity: Sparsity | None = None
    variable: bool = False


@dataclass(frozen=True)
class Node:
    code: OpCode
    inputs: Sequence[int]
    outputs: Sequence[int]
    options: tuple[str, Mapping[str, Any] | bytes] | None
    intermediates: Sequence[int] = ()


@dataclass
class Graph:
    """A subgraph. Its methods return the index of the tensor that they add."""

    signature: str | None = None
    tensors: list[Tensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)

    def add(self, tensor: Tensor) -> int:
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def input(self, tensor: Tensor) -> int:
        self.inputs.append(self.add(tensor))
        return self.inputs[-1]

    def constant(self, value: Array, scale: float | None = None) -> int:
        name = f"constant_{len(self.tensors)}"
        return self.add(Tensor(name, value.shape, type_of(value), scale, data=to_bytes(value)))

    def op(
        self,
        name: str | int,
        inputs: Sequence[int],
        result: Tensor,
        version: int = 1,
        **options: Mapping[str, Any] | bytes,
    ) -> int:
        """`options` is the op's table by its schema name: Conv2DOptions={"StrideW": 2}.

        A custom op takes CustomOptions: bytes, or a mapping to be written as a FlexBuffer.
        """
        return self.node(name, inputs, [result], version, (), **options)[0]

    def node(
        self,
        name: str | int,
        inputs: Sequence[int],
        results: Sequence[Tensor],
        version: int = 1,
        intermediates: Sequence[int] = (),
        **options: Mapping[str, Any] | bytes,
    ) -> list[int]:
        """Like `op`, for any number of results. They become the graph's outputs."""
        outputs = [self.add(result) for result in results]
        table = next(iter(options.items()), None)
        self.nodes.append(Node((name, version), inputs, outputs, table, intermediates))
        self.outputs = list(outputs)
        return outputs


def write_model(graphs: Sequence[Graph], unused_codes: Sequence[OpCode] = ()) -> bytes:
    codes = list(dict.fromkeys([*unused_codes, *(n.code for g in graphs for n in g.nodes)]))
    return _Writer(codes).model(graphs)


def write_model_then_weights(graphs: Sequence[Graph]) -> bytes:
    """Put the weights after the FlatBuffer, as exporters do for a large model."""
    codes = list(dict.fromkeys(node.code for graph in graphs for node in graph.nodes))
    # The FlatBuffer's length does not depend on where the weights start, so a draft tells it.
    draft = _Writer(codes, weights_start=_ALIGNMENT).model(graphs)
    writer = _Writer(codes, weights_start=len(_padded(draft)))
    return _padded(writer.model(graphs)) + writer.later_weights


def _padded(content: bytes) -> bytes:
    return content + bytes(-len(content) % _ALIGNMENT)


class _Writer(TableWriter):
    def __init__(self, codes: list[OpCode], weights_start: int | None = None) -> None:
        super().__init__()
        self.later_weights = b""
        self._weights_start = weights_start
        self._codes = codes
        self._buffers = [self.table("Buffer")]  # by convention the first is empty

    def model(self, graphs: Sequence[Graph]) -> bytes:
        signed = [(number, graph) for number, graph in enumerate(graphs) if graph.signature]
        root = self.table(
            "Model",
            Version=3,
            OperatorCodes=self.tables(self._op_code, self._codes),
            Subgraphs=self.tables(self._subgraph, graphs),
            SignatureDefs=self.tables(lambda pair: self._signature(*pair), signed),
            Buffers=self.tables(int, self._buffers),
        )
        self.Finish(root, b"TFL3")
        return bytes(self.Output())

    def _op_code(self, code: OpCode) -> int:
        name, version = code
        number = name if isinstance(name, int) else member("BuiltinOperator", name)
        custom = {"CustomCode": self.CreateString(name)} if number is None else {}
        number = tflite.BuiltinOperator.CUSTOM if number is None else number
        return self.table(
            "OperatorCode",
            DeprecatedBuiltinCode=min(number, 127),
            BuiltinCode=number,
            Version=version,
            **custom,
        )

    def _subgraph(self, graph: Graph) -> int:
        return self.table(
            "SubGraph",
            Tensors=self.tables(self._tensor, graph.tensors),
            Operators=self.tables(self._node, graph.nodes),
            Inputs=self.numbers(graph.inputs),
            Outputs=self.numbers(graph.outputs),
        )

    def _tensor(self, tensor: Tensor) -> int:
        extra = {}
        if tensor.data:
            self._buffers.append(self._buffer(tensor.data))
            extra["Buffer"] = len(self._buffers) - 1
        if tensor.blocks or np.any(tensor.scale):
            extra["Quantization"] = self._quantization(tensor)
        if tensor.sparsity:
            extra["Sparsity"] = self._sparsity(tensor.sparsity)
        if -1 in tensor.shape:
            extra["ShapeSignature"] = self.numbers(tensor.shape)
        return self.table(
            "Tensor",
            Name=self.CreateString(tensor.name),
            Shape=self.numbers([abs(size) for size in tensor.shape]),
            Type=member("TensorType", tensor.type.upper()),
            IsVariable=tensor.variable,
            **extra,
        )

    def _buffer(self, data: bytes) -> int:
        if self._weights_start is None:
            self.Prep(_ALIGNMENT, len(data))
            return self.table("Buffer", Data=self.CreateByteVector(data))
        offset = self._weights_start + len(self.later_weights)
        self.later_weights += _padded(data)
        return self.table("Buffer", Offset=offset, Size=len(data))

    def _quantization(self, tensor: Tensor) -> int:
        fields: dict[str, Any] = {"QuantizedDimension": tensor.channel_axis}
        if tensor.scale is not None:
            zero_points = np.broadcast_to(tensor.zero_point, np.shape(tensor.scale))
            fields["Scale"] = self.numbers(tensor.scale, "float32")
            fields["ZeroPoint"] = self.numbers(zero_points, "int64")
        if blocks := tensor.blocks:
            table = "BlockwiseQuantization" if blocks.axes is None else "MultiAxisQuantization"
            details = {
                "Scales": blocks.scales,
                "ZeroPoints": blocks.zero_points,
                "BlockSize": blocks.size,
                "BlockShape": blocks.shape,
                "QuantizedDimensions": blocks.axes,
            }
            given = {key: value for key, value in details.items() if value is not None}
            fields["Details"] = self.options(table, given)
            fields["DetailsType"] = member("QuantizationDetails", table)
        return self.table("QuantizationParameters", **fields)

    def _sparsity(self, sparsity: Sparsity) -> int:
        vector = f"{sparsity.index_type.capitalize()}Vector"

        def indices(values: Sequence[int]) -> int:
            return self.table(vector, Values=self.numbers(values, sparsity.index_type))

        def dimension(stored: Dimension) -> int:
            if stored.segments is None:
                return self.table("DimensionMetadata", DenseSize=stored.dense_size)
            return self.table(
                "DimensionMetadata",
                Format=tflite.DimensionType.SPARSE_CSR,
                ArraySegmentsType=member("SparseIndexVector", vector),
                ArraySegments=indices(stored.segments),
                ArrayIndicesType=member("SparseIndexVector", vector),
                ArrayIndices=indices(stored.indices),
            )

        return self.table(
            "SparsityParameters",
            TraversalOrder=self.numbers(sparsity.traversal_order),
            BlockMap=self.numbers(sparsity.block_map),
            DimMetadata=self.tables(dimension, sparsity.dimensions),
        )

    def _node(self, node: Node) -> int:
        extra = self._node_options(*node.options) if node.options else {}
        if node.intermediates:
            extra["Intermediates"] = self.numbers(node.intermediates)
        return self.table(
            "Operator",
            OpcodeIndex=self._codes.index(node.code),
            Inputs=self.numbers(node.inputs),
            Outputs=self.numbers(node.outputs),
            **extra,
        )

    def _node_options(self, table: str, values: Mapping[str, Any] | bytes) -> dict[str, Any]:
        if isinstance(values, bytes):
            return {"CustomOptions": self.CreateByteVector(values)}
        if table == "CustomOptions":
            return self._node_options(table, bytes(flexbuffers.Dumps(values)))
        union = "BuiltinOptions" if member("BuiltinOptions", table) else "BuiltinOptions2"
        return {union: self.options(table, values), f"{union}Type": member(union, table)}

    def _signature(self, number: int, graph: Graph) -> int:
        def entry(index: int) -> int:
            name = self.CreateString(graph.tensors[index].name)
            return self.table("TensorMap", Name=name, TensorIndex=index)

        return self.table(
            "SignatureDef",
            SignatureKey=self.CreateString(graph.signature),
            SubgraphIndex=number,
            Inputs=self.tables(entry, graph.inputs),
            Outputs=self.tables(entry, graph.outputs),
        )
