"""The interpreter, with the arguments and methods that programs for ai-edge-litert 2 use.

`_base_interpreter` is TensorFlow Lite's own Python API. This module adds what came later.
"""

import mmap
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _base_interpreter as base  # type: ignore[attr-defined]
from ._model_file import ModelFile

Delegate = base.Delegate
OpResolverType = base.OpResolverType
SignatureRunner = base.SignatureRunner
load_delegate = base.load_delegate

_Details = dict[str, Any]


class Interpreter(base.Interpreter):  # type: ignore[misc]
    """Runs a .tflite model, given as a path or as bytes.

    The last four arguments only tune or profile the stock runtime, so they have no effect here.
    """

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[Any] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: Any = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
    ) -> None:
        path = os.fsdecode(model_path) if model_path else ""
        super().__init__(
            path,
            model_content,
            experimental_delegates,
            num_threads,
            experimental_op_resolver_type,
            experimental_preserve_all_tensors,
            experimental_disable_delegate_clustering,
        )
        self._model_file = ModelFile(model_content or _mapped(path))

    def num_subgraphs(self) -> int:
        """Return the number of subgraphs in the model."""
        return self._model_file.subgraph_count()

    def get_tensor_details(self, subgraph_index: int = 0) -> list[_Details]:
        """Describe a subgraph's tensors, but for the scratch ones that have no type or shape."""
        count = self.num_subgraphs()
        if not 0 <= subgraph_index < count:
            raise ValueError(f"subgraph_index is {subgraph_index}, not from 0 to {count - 1}.")
        described = []
        for tensor_index in range(self._interpreter.NumTensors(subgraph_index)):
            try:
                described.append(self._get_tensor_details(tensor_index, subgraph_index))
            except ValueError:
                continue
        return described

    def _get_tensor_details(self, tensor_index: int, subgraph_index: int) -> _Details:
        details: _Details = super()._get_tensor_details(tensor_index, subgraph_index)
        quantization = details["quantization_parameters"]
        quantization["block_size"] = 0
        if blocks := self._model_file.blocks_of(int(subgraph_index), int(tensor_index)):
            quantization["block_size"] = blocks.size
            quantization["quantized_dimension"] = blocks.dimension
            quantization["scales"] = self.get_tensor(blocks.scales_tensor, subgraph_index).ravel()
            if blocks.zero_points_tensor >= 0:
                zero_points = self.get_tensor(blocks.zero_points_tensor, subgraph_index)
                quantization["zero_points"] = zero_points.ravel()
        return details

    def _get_op_details(self, op_index: int) -> _Details:
        details: _Details = super()._get_op_details(op_index)
        details["operand_types"] = self._types_of(details["inputs"])
        details["result_types"] = self._types_of(details["outputs"])
        return details

    def _types_of(self, tensor_indexes: Sequence[int]) -> list[type]:
        """An operand that is omitted has the index -1, and no type."""
        return [self._interpreter.TensorType(index, 0) for index in tensor_indexes if index >= 0]


class InterpreterWithCustomOps(base.InterpreterWithCustomOps, Interpreter):  # type: ignore[misc]
    """An interpreter that first calls `custom_op_registerers` on its table of ops."""


def _mapped(path: str) -> mmap.mmap:
    """A map takes no memory until it is read, and outlasts the file's removal."""
    with Path(path).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
