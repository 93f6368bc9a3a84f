"""A case is a small model with the inputs of its calls. The files in families/ make them."""

import importlib
import json
import pkgutil
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from conformance import families
from conformance.operands import Draw
from model_writer import ABSENT, Blocks, Graph, write_model
from tensor_data import to_bytes

REGISTERED_FILE = Path(__file__).with_name("registered.json")
REGISTERED = json.loads(REGISTERED_FILE.read_text())
"""The first and the last version of each built-in op of the reference."""

UNEXPLAINED_VERSIONS = {("CAST", 9), ("CAST", 10), ("DEQUANTIZE", 9)}
"""No model that the reference runs is known to need one of these, so no case can show it."""

_MAKERS = []


class Version(NamedTuple):
    """A case with a version shows that version: it uses what the version added."""

    number: int
    added: str


@dataclass(frozen=True, eq=False)
class Case:
    op: str
    name: str
    graphs: Sequence[Graph]
    calls: Sequence[Sequence[np.ndarray]]
    """One interpreter takes these inputs in turn, and is resized to fit them."""
    version: Version | None = None
    expected: Sequence[np.ndarray] | None = None
    """These outputs, of every call, come from NumPy. They overrule the reference."""
    undefined: str | None = None
    """This says why the reference's answer is garbage, although it is the same in every run."""
    invalid: str | None = None
    """This says what is wrong that `check` cannot see. The runtime must give an error."""
    may_refuse: str | None = None
    """This says why one kernel of the op gives an error. Any other must give `expected`."""
    exact: bool = False
    tolerance: float | None = None
    """This share of the peak applies only if it is tighter than the usual rule."""
    family: str = ""
    """`all_cases` sets this to the name of the file that made the case."""

    def __str__(self):
        return f"{self.op}: {self.name}"

    @cached_property
    def model(self):
        return write_model(self.graphs)

    @property
    def outputs(self):
        return [self.graphs[0].tensors[index] for index in self.graphs[0].outputs]

    def but(self, **fields):
        return replace(self, **fields)


def one_op(op, name, inputs, outputs, version=None, *, subgraphs=(), intermediates=(), **options):
    """Make the case of one node, which is called twice. An absent input is None.

    `subgraphs` are numbered from 1. `options` are as for `Graph.op`.
    """
    graph = Graph()
    number = version.number if version else REGISTERED.get(op, [1])[0]
    sources = [place(graph, operand) for operand in inputs]
    between = [place(graph, operand) for operand in intermediates]
    results = [replace(each.tensor, name=f"y{index}") for index, each in enumerate(outputs)]
    graph.node(op, sources, results, number, between, **options)
    call = [each.values for each in inputs if each is not None and _is_fed(each)]
    return Case(op, name, [graph, *subgraphs], [call, call], version)


def place(graph, operand):
    """Add the operand to a graph, and return its index."""
    if operand is None:
        return ABSENT
    tensor = operand.tensor
    if operand.block_layout is not None:
        scales, zero_points = graph.constant(operand.block_scales), operand.block_zero_points
        zero_points = ABSENT if zero_points is None else graph.constant(zero_points)
        blocks = Blocks(scales, zero_points=zero_points, **operand.block_layout)
        tensor = replace(tensor, blocks=blocks)
    tensor = replace(tensor, name=f"x{len(graph.tensors)}")
    if _is_fed(operand):
        return graph.input(tensor)
    data = to_bytes(operand.values) if operand.is_constant else b""
    return graph.add(replace(tensor, data=data))


def _is_fed(operand):
    return operand.values is not None and not operand.is_constant


def cases(*ops):
    """Register a generator of cases. It is called for each op, with the op and a `Draw`."""

    def register(make):
        _MAKERS.extend((op, make) for op in ops)
        return make

    return register


def all_families():
    return [module.name for module in pkgutil.iter_modules(families.__path__)]


def import_family(name):
    return importlib.import_module(f"{families.__name__}.{name}")


def all_cases(ops=(), family_names=()):
    """Make the cases of these ops and families, or of all. No case depends on the choice."""
    made = []
    for family in family_names or all_families():
        module = import_family(family)
        for op, make in _MAKERS:
            if make.__module__ == module.__name__ and (not ops or op in ops):
                draw = Draw(zlib.crc32(f"{op} {make.__name__}".encode()))
                made += [case.but(family=family) for case in make(op, draw)]
    return list(_named_apart(made))


def _named_apart(made):
    seen = Counter()
    for case in made:
        seen[str(case)] += 1
        yield case if seen[str(case)] == 1 else case.but(name=f"{case.name} #{seen[str(case)]}")
