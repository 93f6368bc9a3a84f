"""Counts the batch norms in a graph, which shows whether the transforms have folded them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from .graphs import node_of

_LAYER_OPS = ("Conv2D", "DepthwiseConv2dNative", "MatMul")
# These may stand between a layer and its batch norm.
_PASSING_OPS = ("Identity", "CheckNumerics", "BiasAdd")


def count_batch_norms(graph: Any) -> int:
    """Count the fused ones, and those that are spelled out as a layer's result times a constant."""
    nodes = {node.name: node for node in graph.node}
    varying = _nodes_that_depend_on_inputs(graph)

    def scales_a_layer(node: Any) -> bool:
        if node.op != "Mul":
            return False
        operands = [tensor for tensor in node.input if node_of(tensor) in varying]
        return len(operands) == 1 and _comes_from_a_layer(operands[0], nodes)

    return sum("BatchNorm" in node.op or scales_a_layer(node) for node in graph.node)


def _nodes_that_depend_on_inputs(graph: Any) -> set[str]:
    users: defaultdict[str, set[str]] = defaultdict(set)
    for node in graph.node:
        for tensor in node.input:
            users[node_of(tensor)].add(node.name)

    reached = {node.name for node in graph.node if node.op == "Placeholder"}
    pending = list(reached)
    while pending:
        newly_reached = users[pending.pop()] - reached
        reached |= newly_reached
        pending += newly_reached
    return reached


def _comes_from_a_layer(tensor: str, nodes: Mapping[str, Any]) -> bool:
    node = nodes.get(node_of(tensor))
    if node is None:
        return False
    if node.op in _PASSING_OPS:
        return _comes_from_a_layer(node.input[0], nodes)
    return node.op in _LAYER_OPS
