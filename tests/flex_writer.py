"""Writes Flex nodes as the converter does, without TensorFlow."""

from pathlib import Path

from flatbuffers import flexbuffers

from model_writer import Graph, Tensor, write_model


def with_length(field, content):
    """Encode a field of a protocol buffer that holds fewer than 128 bytes."""
    return bytes([field << 3 | 2, len(content)]) + content


def flex_options(op, **numbers):
    """Each attribute is a type, by TensorFlow's number for it. 1 is float32."""
    node_def = with_length(2, op.encode())
    for name, number in numbers.items():
        value = bytes([6 << 3, number])
        node_def += with_length(5, with_length(1, name.encode()) + with_length(2, value))
    # These bytes are all below 128, so they pass for the text that a FlexBuffer wants.
    return bytes(flexbuffers.Dumps([op, node_def.decode("ascii")]))


def flex_model(path, op, shape=(1, 4), constants=(), result=None, kind="float32", **attributes):
    graph = Graph()
    inputs = [graph.input(Tensor("x", shape, kind)), *map(graph.constant, constants)]
    options = flex_options(op, **(attributes or {"T": 1}))
    graph.op(f"Flex{op}", inputs, Tensor("y", result or shape, kind), CustomOptions=options)
    Path(path).write_bytes(write_model([graph]))
    return Path(path)
