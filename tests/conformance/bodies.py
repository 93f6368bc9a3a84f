"""The subgraphs with which a scatter or a reduction makes one value out of two."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from conformance.case import place
from conformance.operands import constant
from model_writer import Graph

_OPERATIONS = {
    "ADD": np.add,
    "MUL": np.multiply,
    "SUB": np.subtract,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_OR": np.logical_or,
    "STABLEHLO_ADD": np.add,
    "STABLEHLO_MULTIPLY": np.multiply,
    "STABLEHLO_MINIMUM": np.minimum,
    "STABLEHLO_MAXIMUM": np.maximum,
    "STABLEHLO_AND": np.bitwise_and,
    "STABLEHLO_SHIFT_LEFT": np.left_shift,
}


class Body(NamedTuple):
    name: str
    graph: Graph
    combine: Callable


def operation(op):
    """Return what an op does to two arrays, in NumPy."""
    return _OPERATIONS[op]


def _taking_two(operand):
    graph, value = Graph(), operand.like(()).tensor
    return graph, [graph.input(value), graph.input(value)], value


def returning(position, operand):
    graph, inputs, _ = _taking_two(operand)
    graph.outputs = [inputs[position]]
    return Body(("keeps", "replaces")[position], graph, lambda *values: values[position])


def performing(op, operand):
    graph, inputs, value = _taking_two(operand)
    options = {f"{op.title()}Options": {}} if op in ("ADD", "MUL", "SUB") else {}
    graph.op(op, inputs, value, **options)
    return Body(op, graph, operation(op))


def unusual(operand):
    """Yield bodies for float32 that resemble a single sum, and are none."""
    yield performing("SUB", operand)

    graph, inputs, value = _taking_two(operand)
    graph.op("ADD", inputs, value, AddOptions={"FusedActivationFunction": 1})
    yield Body("ADD with RELU", graph, lambda old, new: max(old + new, 0))

    graph, inputs, value = _taking_two(operand)
    graph.op("ADD", [inputs[1], inputs[1]], value, AddOptions={})
    yield Body("ADD of one value twice", graph, lambda _, new: new + new)

    graph, inputs, value = _taking_two(operand)
    total = graph.op("ADD", inputs, value, AddOptions={})
    graph.op("MUL", [total, place(graph, constant(0.5, "float32"))], value, MulOptions={})
    yield Body("two ops", graph, lambda old, new: (old + new) / 2)
