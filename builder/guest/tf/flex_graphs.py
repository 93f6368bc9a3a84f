"""Makes a TensorFlow graph of one Flex node."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

NODE_NAME = "node"


def input_name(position: int) -> str:
    return f"input_{position}"


def graph_around(node_def: Any, inputs: Sequence[Any]) -> Any:
    """Return a GraphDef. Each input is a TensorSpec, to be fed later, or a constant array."""
    with tf.Graph().as_default() as graph:
        for position, given in enumerate(inputs):
            if isinstance(given, tf.TensorSpec):
                tf.compat.v1.placeholder(given.dtype, given.shape, input_name(position))
            else:
                tf.constant(given, name=input_name(position))
    graph_def = graph.as_graph_def()
    node = graph_def.node.add(name=NODE_NAME, op=node_def.op)
    node.input.extend(map(input_name, range(len(inputs))))
    for name, value in node_def.attr.items():
        # A name with an underscore is a note about the graph that the node came from.
        if not name.startswith("_"):
            node.attr[name].CopyFrom(value)
    return graph_def
