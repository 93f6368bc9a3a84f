"""Says how close an output must be. Each family lists its exceptions to these rules."""

from typing import NamedTuple

import numpy as np

from builder.models.summary import Port
from builder.verify.proof.compare import compare
from conformance.case import import_family
from conformance.operands import FLOATS, SIGNED, UNSIGNED
from tensor_data import type_of

MOVES_DATA = {
    *("BATCH_TO_SPACE_ND", "BITCAST", "BROADCAST_TO", "CONCATENATION", "DENSIFY"),
    *("DEPTH_TO_SPACE", "DILATE", "DYNAMIC_UPDATE_SLICE", "EXPAND_DIMS", "FILL", "GATHER"),
    *("GATHER_ND", "HASHTABLE_FIND", "HASHTABLE_LOOKUP", "MATRIX_DIAG", "MATRIX_SET_DIAG"),
    *("MIRROR_PAD", "ONE_HOT", "PACK", "PAD", "PADV2", "READ_VARIABLE", "ASSIGN_VARIABLE"),
    *("RESHAPE", "RESIZE_NEAREST_NEIGHBOR", "REVERSE_SEQUENCE", "REVERSE_V2", "SCATTER_ND"),
    *("SELECT", "SELECT_V2", "SLICE", "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH", "SPARSE_TO_DENSE"),
    *("SPLIT", "SPLIT_V", "SQUEEZE", "STABLEHLO_GATHER", "STABLEHLO_PAD", "STRIDED_SLICE"),
    *("TILE", "TOPK_V2", "TRANSPOSE", "UNIQUE", "UNPACK", "VAR_HANDLE", "ZEROS_LIKE"),
}


class Allowance(NamedTuple):
    """An exception, for the cases of `op` in one family that have `words` in their names."""

    op: str
    words: str
    why: str
    steps: int = 1
    share: float | None = None  # of the peak, for floats
    only_xnnpack: bool = False


def exceptions_of(family_name):
    """Return the list `EXCEPTIONS` of a family's file, which need not have one."""
    return getattr(import_family(family_name), "EXCEPTIONS", []) if family_name else []


def exception_for(case, xnnpack):
    for allowance in exceptions_of(case.family):
        applies = xnnpack or not allowance.only_xnnpack
        if applies and allowance.op == case.op and allowance.words in case.name:
            return allowance
    return None


def difference(case, actual_calls, expected_calls, allowance=None):
    """Describe the first output that is not close enough, or return None."""
    for call, both in enumerate(zip(actual_calls, expected_calls, strict=True), 1):
        for tensor, actual, expected in zip(case.outputs, *both, strict=True):
            if problem := _problem(case, tensor, actual, expected, allowance):
                return f"{tensor.name} of call {call} {problem}"
    return None


def _problem(case, tensor, actual, expected, allowance):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"is {actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    type_name = type_of(expected)
    is_exact = (case.exact or case.op in MOVES_DATA) and not allowance
    if not is_exact and (type_name in FLOATS or type_name.startswith("complex")):
        return _float_problem(case, actual, expected, allowance)
    if not is_exact and type_name in SIGNED + UNSIGNED and tensor.scale is not None:
        steps = np.abs(actual.astype(np.int64) - expected.astype(np.int64)).max(initial=0)
        return f"is off by {steps} steps" if steps > (allowance.steps if allowance else 1) else None
    both_nan = (actual != actual) & (expected != expected)
    different = np.count_nonzero((actual != expected) & ~both_nan)
    return f"differs in {different} of {expected.size} values" if different else None


def _float_problem(case, actual, expected, allowance):
    wide = np.complex128 if np.iscomplexobj(expected) else np.float64
    pair = (actual.astype(wide), expected.astype(wide), Port("", "", (), ()))
    share = allowance.share if allowance else None
    problem = compare(*pair, quantized=_is_hybrid(case), tolerance=share).problem
    if case.tolerance is not None and not allowance:
        return problem or compare(*pair, quantized=False, tolerance=case.tolerance).problem
    return problem


def _is_hybrid(case):
    """A float input that meets quantised weights is rounded, so the proof's wider rule applies."""
    graph = case.graphs[0]
    takes_floats = any(graph.tensors[index].type in FLOATS for index in graph.inputs)
    read = [graph.tensors[index] for index in graph.nodes[0].inputs if index >= 0]
    return takes_floats and any(tensor.scale is not None or tensor.blocks for tensor in read)
