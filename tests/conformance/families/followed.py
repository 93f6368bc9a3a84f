"""The float cases of the ops that XNNPACK takes, each followed by a second node.

XNNPACK works out every shape again. An op whose result has the right values in another shape passes
by itself, and misleads the node that reads it.
"""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from builder.planning.delegate.ops import DELEGATED_OPS
from conformance.case import all_cases, all_families, cases

OTHER_FAMILIES = [name for name in all_families() if name != "followed"]


def is_plain(case):
    """Tell whether the case gives floats of one shape, and nothing overrules the reference."""
    if case.invalid or case.undefined or case.may_refuse or len(case.graphs) > 1:
        return False
    graph = case.graphs[0]
    declared = [tuple(graph.tensors[index].shape) for index in graph.inputs]
    is_resized = any([values.shape for values in call] != declared for call in case.calls)
    gives_floats = all(tensor.type == "float32" and all(tensor.shape) for tensor in case.outputs)
    return gives_floats and not is_resized


def followed_by_addition(case):
    """Adding zeros changes no value, unless an output is broadcast against them."""
    graph = deepcopy(case.graphs[0])
    sums = []
    for index, tensor in zip(case.graphs[0].outputs, case.outputs, strict=True):
        zeros = graph.constant(np.zeros(tensor.shape, np.float32))
        total = replace(tensor, name=f"{tensor.name}_sum")
        sums.append(graph.op("ADD", [index, zeros], total, AddOptions={}))
    graph.outputs = sums
    return case.but(name=f"{case.name}, then ADD", graphs=[graph])


@cases(*DELEGATED_OPS)
def followed(op, _draw):
    return map(followed_by_addition, filter(is_plain, all_cases([op], OTHER_FAMILIES)))
