"""Cuts a model apart after every node that sums, so that each piece is compared by itself.

A piece then reads what the reference gave it in the whole model, and its result is an output. A
value that rounds the other way can no longer change the pieces that follow.
"""

import copy
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import BuiltinOperator
from ai_edge_litert.tools import flatbuffer_utils
from numpy.typing import NDArray

from corpus.folder import CorpusFolder, folder_from_command_line

MAGNIFY_ROUNDING = (
    ("dinov2_small", "dynamic8"),
    ("smollm2_135m", "block4"),
    ("smollm2_135m", "dynamic8"),
    ("whisper_tiny_encoder", "int8"),
)
"""These models and forms are cut. docs/corpus.md says how far each magnifies a rounding."""

SUMMING_OPS = {
    getattr(BuiltinOperator, name)
    for name in ("BATCH_MATMUL", "CONV_2D", "FULLY_CONNECTED", "MEAN", "SUM")
}
LARGEST_INDEX = 7

ValuesByTensor = dict[int, NDArray[Any]]


def draw_inputs(model_path: Path) -> ValuesByTensor:
    """Draw from the ranges that a proof uses."""
    random = np.random.default_rng(0)

    def draw(details: dict[str, Any]) -> NDArray[Any]:
        shape, number_type = details["shape"], details["dtype"]
        if np.issubdtype(number_type, np.floating):
            return np.asarray(random.uniform(-1, 1, shape), number_type)
        scale, _zero_point = details["quantization"]
        limits = np.iinfo(number_type)
        lowest, highest = (limits.min, limits.max) if scale else (0, LARGEST_INDEX)
        return np.asarray(random.integers(lowest, highest, shape, endpoint=True), number_type)

    inputs = Interpreter(str(model_path)).get_input_details()
    return {details["index"]: draw(details) for details in inputs}


def sums_of(model: Any) -> set[int]:
    """Find the tensors that the summing nodes of the main graph write."""
    return {
        int(node.outputs[0])
        for node in model.subgraphs[0].operators
        if model.operatorCodes[node.opcodeIndex].builtinCode in SUMMING_OPS
    }


def read_model(path: Path) -> Any:
    model = flatbuffer_utils.read_model(str(path))
    # Weights in anything but an array are written back one byte at a time.
    for buffer in model.buffers:
        if buffer.data is not None:
            buffer.data = np.frombuffer(bytes(buffer.data), np.uint8)
    return model


def serialized(model: Any) -> bytes:
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def run_reference(model: Any, inputs: ValuesByTensor) -> ValuesByTensor:
    interpreter = Interpreter(model_content=serialized(model), num_threads=1)
    interpreter.allocate_tensors()
    for index, values in inputs.items():
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    return {index: interpreter.get_tensor(index) for index in model.subgraphs[0].outputs}


def feed_copies(graph: Any, computed: ValuesByTensor) -> ValuesByTensor:
    """Make each node read new inputs in place of computed tensors, and return their values."""
    copies: dict[int, int] = {}
    for node in graph.operators:
        for index in node.inputs:
            if index in computed and index not in copies:
                copies[index] = len(graph.tensors)
                graph.tensors.append(copy.copy(graph.tensors[index]))
        node.inputs = [copies.get(index, index) for index in node.inputs]
    return {copies[index]: computed[index] for index in copies}


def cut_apart(source: Path) -> tuple[bytes, dict[str, Any]]:
    """Return the cut model, and the arrays of its test_data."""
    model = read_model(source)
    model.signatureDefs = []
    graph = model.subgraphs[0]
    graph.outputs = sorted(sums_of(model).union(graph.outputs))
    inputs = draw_inputs(source)
    inputs |= feed_copies(graph, run_reference(model, inputs))
    graph.inputs = list(inputs)

    arrays = {}
    for role, tensors in (("input", inputs), ("output", run_reference(model, inputs))):
        for position, (index, values) in enumerate(tensors.items()):
            graph.tensors[index].name = f"{role}_{position}"
            arrays[f"{role}_{position}"] = values
    return serialized(model), arrays


def cut_all(folder: CorpusFolder) -> None:
    for name, form in MAGNIFY_ROUNDING:
        for cut_form in folder.missing_forms(name, [f"{form}_cut"]):
            content, arrays = cut_apart(folder.model_path(name, form))
            np.savez(folder.model_path(name, cut_form).with_suffix(".npz"), **arrays)
            folder.write(name, cut_form, content)


if __name__ == "__main__":
    cut_all(folder_from_command_line(__doc__))
