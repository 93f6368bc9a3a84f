"""Compiles Flex nodes with XLA, each by itself, for each platform."""

from typing import Any

import numpy as np
import tensorflow as tf

from ...tensorflow_messages import (
    CompiledNode,
    CompileNodesFindings,
    CompileNodesJob,
    GraphPort,
    NodeOperand,
    NodeToCompile,
    constants_file,
    kernels_file,
)
from ..answering import OUT, answer
from ..compiling import compile_for
from ..flex_graphs import NODE_NAME, graph_around, input_name
from ..frozen import FrozenModel
from ..refusal import RefusalError, refusing

_REMEDY = (
    "Export the model without that op, or use TensorFlow's own library with "
    "`runtime: {flex: true}`."
)


def compile_nodes(job: CompileNodesJob) -> CompileNodesFindings:
    compiled = []
    for node in job.nodes:
        try:
            compiled.append(_compile(node, job.triples))
        except RefusalError as error:
            raise RefusalError(f"Flex{node.op} is not served, since {error}", _REMEDY) from error
    return CompileNodesFindings(compiled)


def _compile(node: NodeToCompile, triples: dict[str, str]) -> CompiledNode:
    with refusing("TensorFlow rejects it", _REMEDY):
        model = _as_model(node)
    if not all(port.is_fixed for port in model.outputs):
        raise RefusalError("the size of its output depends on values", _REMEDY)

    folder = OUT / node.name
    folder.mkdir()
    layouts = {}
    for platform, triple in triples.items():
        program = compile_for(model, node.name, triple)
        (folder / kernels_file(platform)).write_bytes(program.kernels)
        (folder / constants_file(platform)).write_bytes(program.constants)
        layouts[platform] = program.layout
    return CompiledNode(model.outputs, layouts)


def _as_model(node: NodeToCompile) -> FrozenModel:
    node_def = tf.compat.v1.NodeDef(op=node.op)
    for stored in node.attributes:
        entry = node_def.attr.GetEntryClass().FromString(bytes.fromhex(stored))
        node_def.attr[entry.key].CopyFrom(entry.value)
    graph = graph_around(node_def, [_as_input(operand) for operand in node.inputs])

    inputs = tuple(
        GraphPort(input_name(position), f"{input_name(position)}:0", operand.type, operand.shape)
        for position, operand in enumerate(node.inputs)
        if operand.value is None
    )
    with tf.Graph().as_default():
        (operation,) = tf.graph_util.import_graph_def(graph, return_elements=[NODE_NAME], name="")
    return FrozenModel("", graph, inputs, tuple(map(_as_port, operation.outputs)))


def _as_input(operand: NodeOperand) -> Any:
    if operand.value is None:
        return tf.TensorSpec(operand.shape, operand.type)
    return np.frombuffer(bytes.fromhex(operand.value), operand.type).reshape(operand.shape)


def _as_port(tensor: Any) -> GraphPort:
    shape = tuple(tensor.shape) if tensor.shape.is_fully_defined() else None
    return GraphPort(tensor.name, tensor.name, tensor.dtype.name, shape)


if __name__ == "__main__":
    answer(CompileNodesJob, compile_nodes)
