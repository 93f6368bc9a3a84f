"""Writes small .tflite models without TensorFlow, for the examples and the tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
import tflite

Array = np.ndarray[Any, Any]
OpCode = tuple[str | int, int]  # a built-in op's name or number, or a custom op's name; its version


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Sequence[int]  # -1 where the size may change
    type: str = "float32"
    scale: float | None = None
    zero_point: int = 0
    data: bytes = b""


@dataclass(frozen=True)
class Node:
    code: OpCode
    inputs: Sequence[int]
    outputs: Sequence[int]
    options: tuple[str, Mapping[str, Any]] | None


@dataclass
class Graph:
    """A subgraph. Its methods return the index of the tensor that they add."""

    signature: str | None = None
    tensors: list[Tensor] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)

    def input(self, tensor: Tensor) -> int:
        self.inputs.append(self._add(tensor))
        return self.inputs[-1]

    def constant(self, value: Array, scale: float | None = None) -> int:
        name = f"constant_{len(self.tensors)}"
        return self._add(Tensor(name, value.shape, value.dtype.name, scale, data=value.tobytes()))

    def op(
        self,
        name: str | int,
        inputs: Sequence[int],
        result: Tensor,
        version: int = 1,
        **options: Mapping[str, Any],
    ) -> int:
        """`options` is the op's table by its schema name: Conv2DOptions={"StrideW": 2}."""
        output = self._add(result)
        self.nodes.append(
            Node((name, version), inputs, [output], next(iter(options.items()), None))
        )
        self.outputs = [output]
        return output

    def _add(self, tensor: Tensor) -> int:
        self.tensors.append(tensor)
        return len(self.tensors) - 1


def write_model(graphs: Sequence[Graph], unused_codes: Sequence[OpCode] = ()) -> bytes:
    codes = list(dict.fromkeys([*unused_codes, *(n.code for g in graphs for n in g.nodes)]))
    return _Writer(codes).model(graphs)


class _Writer:
    def __init__(self, codes: list[OpCode]) -> None:
        self._builder = flatbuffers.Builder()
        self._codes = codes
        self._buffers = [self._table("Buffer")]  # by convention the first is empty

    def model(self, graphs: Sequence[Graph]) -> bytes:
        signed = [(number, graph) for number, graph in enumerate(graphs) if graph.signature]
        root = self._table(
            "Model",
            Version=3,
            OperatorCodes=self._tables(self._op_code, self._codes),
            Subgraphs=self._tables(self._subgraph, graphs),
            SignatureDefs=self._tables(lambda pair: self._signature(*pair), signed),
            Buffers=self._tables(int, self._buffers),
        )
        self._builder.Finish(root, b"TFL3")
        return bytes(self._builder.Output())

    def _op_code(self, code: OpCode) -> int:
        name, version = code
        number = name if isinstance(name, int) else getattr(tflite.BuiltinOperator, name, None)
        custom = {"CustomCode": self._builder.CreateString(name)} if number is None else {}
        number = tflite.BuiltinOperator.CUSTOM if number is None else number
        return self._table(
            "OperatorCode",
            DeprecatedBuiltinCode=min(number, 127),
            BuiltinCode=number,
            Version=version,
            **custom,
        )

    def _subgraph(self, graph: Graph) -> int:
        return self._table(
            "SubGraph",
            Tensors=self._tables(self._tensor, graph.tensors),
            Operators=self._tables(self._node, graph.nodes),
            Inputs=self._numbers(graph.inputs),
            Outputs=self._numbers(graph.outputs),
        )

    def _tensor(self, tensor: Tensor) -> int:
        extra = {}
        if tensor.data:
            self._builder.Prep(16, len(tensor.data))
            self._buffers.append(
                self._table("Buffer", Data=self._builder.CreateByteVector(tensor.data))
            )
            extra["Buffer"] = len(self._buffers) - 1
        if tensor.scale:
            extra["Quantization"] = self._table(
                "QuantizationParameters",
                Scale=self._numbers([tensor.scale], "float32"),
                ZeroPoint=self._numbers([tensor.zero_point], "int64"),
            )
        if -1 in tensor.shape:
            extra["ShapeSignature"] = self._numbers(tensor.shape)
        return self._table(
            "Tensor",
            Name=self._builder.CreateString(tensor.name),
            Shape=self._numbers([abs(size) for size in tensor.shape]),
            Type=getattr(tflite.TensorType, tensor.type.upper()),
            **extra,
        )

    def _node(self, node: Node) -> int:
        options = {}
        if node.options:
            table, values = node.options
            options = {
                "BuiltinOptions": self._table(table, **values),
                "BuiltinOptionsType": getattr(tflite.BuiltinOptions, table),
            }
        return self._table(
            "Operator",
            OpcodeIndex=self._codes.index(node.code),
            Inputs=self._numbers(node.inputs),
            Outputs=self._numbers(node.outputs),
            **options,
        )

    def _signature(self, number: int, graph: Graph) -> int:
        def entry(index: int) -> int:
            name = self._builder.CreateString(graph.tensors[index].name)
            return self._table("TensorMap", Name=name, TensorIndex=index)

        return self._table(
            "SignatureDef",
            SignatureKey=self._builder.CreateString(graph.signature),
            SubgraphIndex=number,
            Inputs=self._tables(entry, graph.inputs),
            Outputs=self._tables(entry, graph.outputs),
        )

    def _table(self, name: str, /, **fields: Any) -> int:
        getattr(tflite, f"{name}Start")(self._builder)
        for key, value in fields.items():
            getattr(tflite, f"{name}Add{key}")(self._builder, value)
        return int(self._builder.EndObject())

    def _tables(self, write: Callable[[Any], int], items: Sequence[Any]) -> int:
        offsets = [write(item) for item in items]
        self._builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def _numbers(self, values: Sequence[float], dtype: str = "int32") -> int:
        return int(self._builder.CreateNumpyVector(np.array(values, dtype)))
