"""Decides which parts of XNNPACK the selected ops and types can reach.

Its delegate is told to decline every other node, which then runs on the built-in kernel. What is
cut is replaced by a function that reports failure, so even a gap in xnnpack_ops.py is no crash.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from builder.planning.selection import Selection
from builder.planning.trimming import xnnpack_ops
from builder.toolchain.runtime_tables import Kernel, xnnpack_table

_DELEGATED_TYPES = ("float32", "int8", "uint8")

# These are words in the names of XNNPACK's operators. The delegate never asks for the dynamically
# quantised, packed or four-bit ones, and only sparse weights put the channels first.
_UNUSED_FORMAT_WORDS = ("qd8", "qp8", "pf32", "qc4w", "qb4w")
_SPARSE_LAYOUT_WORDS = ("nchw", "nchw2nhwc")


@dataclass(frozen=True)
class XnnpackTrim:
    delegated: Mapping[str, tuple[str, ...]]  # Each built-in op may be delegated for these types.
    configs: Mapping[str, frozenset[str]]  # Each op needs these configs.
    half_precision: bool  # This says whether float32 graphs may run in float16.

    @property
    def sparse(self) -> bool:
        """Whether a model may have sparse weights."""
        return "DENSIFY" in self.delegated

    @property
    def custom_op(self) -> str | None:
        """The name of the custom op that may be delegated."""
        return xnnpack_ops.DELEGATED_CUSTOM_OP if "CUSTOM" in self.delegated else None

    @property
    def kept_configs(self) -> set[str]:
        # XNNPACK may copy a tensor in any graph.
        return {"xx_copy"}.union(*self.configs.values())

    @property
    def cut_configs(self) -> list[str]:
        return sorted(xnnpack_table().configs.keys() - self.kept_configs)

    @property
    def cut_operators(self) -> list[str]:
        """The operators whose names speak of a type, format or layout that cannot occur."""
        cut_words = set(_UNUSED_FORMAT_WORDS)
        for name, spellings in xnnpack_ops.TYPE_SPELLINGS.items():
            if name not in self._computed_types:
                cut_words.update(spellings)
        if not self.sparse:
            cut_words.update(_SPARSE_LAYOUT_WORDS)
        return [name for name in xnnpack_table().operators if cut_words & set(name.split("_"))]

    @property
    def _computed_types(self) -> set[str]:
        computed = {"float16"} if self.half_precision else set()
        for op, types in self.delegated.items():
            if op not in xnnpack_ops.BYTE_MOVING_CONFIGS:
                computed.update(types)
        return computed


@dataclass(frozen=True)
class _Delegation:
    """The types for which XNNPACK takes one op, and what it needs for them."""

    types: tuple[str, ...]
    configs: frozenset[str]


def trim_xnnpack(selection: Selection) -> XnnpackTrim:
    delegated: dict[str, tuple[str, ...]] = {}
    configs: dict[str, frozenset[str]] = {}
    for kernel in selection.kernels:
        if delegation := _delegation_of(kernel, selection):
            # The delegate goes by a node's built-in code, which all custom ops share.
            builtin_code = "CUSTOM" if kernel.custom else kernel.op
            delegated[builtin_code] = _joined(delegated.get(builtin_code, ()), delegation.types)
            configs[kernel.op] = delegation.configs.union(configs.get(kernel.op, ()))
    return XnnpackTrim(delegated, configs, selection.half_precision)


def _joined(types: tuple[str, ...], more_types: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in _DELEGATED_TYPES if name in types + more_types)


def microkernel_paths(configs: Iterable[str]) -> list[str]:
    """How the paths of these configs' source files start."""
    return sorted({path for config in configs for path in xnnpack_table().configs[config]})


def _delegation_of(kernel: Kernel, selection: Selection) -> _Delegation | None:
    """Return None if the op is left to its own kernel."""
    op = kernel.op
    if kernel.custom:
        if op != xnnpack_ops.DELEGATED_CUSTOM_OP:
            return None
        return _computing(xnnpack_ops.OPERATIONS["TRANSPOSE_CONV"], ("float32",), (), selection)
    if kernel.is_ours:
        # The delegate is as old as the tree, so it would misread the nodes that need our kernels.
        return None
    if op in xnnpack_ops.BYTE_MOVING_CONFIGS:
        return _Delegation(_DELEGATED_TYPES, frozenset(xnnpack_ops.BYTE_MOVING_CONFIGS[op]))
    if op == "DENSIFY":
        return _computing(xnnpack_ops.SPARSE_OPERATIONS, ("float32",), ["transpose"], selection)

    types = tuple(name for name in _DELEGATED_TYPES if name in selection.types_of(kernel))
    if op not in xnnpack_ops.OPERATIONS or not types:
        return None
    is_quantized = "int8" in types or "uint8" in types
    further_configs = xnnpack_ops.QUANTIZED_CONFIGS.get(op, ()) if is_quantized else ()
    return _computing(xnnpack_ops.OPERATIONS[op], types, further_configs, selection)


def _computing(
    operations: Iterable[str],
    types: tuple[str, ...],
    further_configs: Iterable[str],
    selection: Selection,
) -> _Delegation:
    """The delegation of an op that runs each of `operations` in each of `types`."""
    names = set(further_configs)
    spellings = [spelling for name in types for spelling in xnnpack_ops.TYPE_SPELLINGS[name]]
    if selection.half_precision and "float32" in types:
        spellings += xnnpack_ops.TYPE_SPELLINGS["float16"]
        names.update(xnnpack_ops.HALF_PRECISION_CONFIGS)
    # A fused activation becomes a clamp of its own after some operators.
    for operation in (*operations, "clamp"):
        names.update(f"{spelling}_{operation}" for spelling in spellings)
    # XNNPACK does not have every operation in every type.
    return _Delegation(types, frozenset(names & xnnpack_table().configs.keys()))
