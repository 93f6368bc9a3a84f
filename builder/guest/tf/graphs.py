"""Small questions about a GraphDef, which is typed as Any because TensorFlow has no stubs here."""

import math
from typing import Any

import tensorflow as tf

VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")


def all_nodes(graph: Any) -> list[Any]:
    """Include the nodes of the graph's functions, where the bodies of loops and branches lie."""
    nodes = list(graph.node)
    for function in graph.library.function:
        nodes += function.node_def
    return nodes


def node_of(tensor: str) -> str:
    """A tensor is written NODE:INDEX, or as NODE alone if it is that node's first."""
    return tensor.partition(":")[0]


def shape_of(constant: Any) -> list[int]:
    return [dim.size for dim in constant.attr["value"].tensor.tensor_shape.dim]


def elements_of(constant: Any) -> int:
    return math.prod(shape_of(constant))


def value_of(constant: Any) -> Any:
    return tf.make_ndarray(constant.attr["value"].tensor)


def constant_bytes(graph: Any) -> int:
    total = 0
    for node in all_nodes(graph):
        if node.op == "Const":
            # Strings have no fixed size, and are left out.
            element_bytes = tf.as_dtype(node.attr["dtype"].type).size or 0
            total += elements_of(node) * element_bytes
    return total
