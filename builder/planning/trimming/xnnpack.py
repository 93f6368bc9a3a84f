"""Decides which parts of XNNPACK the delegate can reach.

What is cut is replaced by a function that reports failure, so even a gap in these tables is no
crash. configs/toolchain/xnnpack.json lists XNNPACK's configs and operators.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from builder.planning.trimming.delegation import Delegation, Translation
from builder.toolchain.runtime_tables import xnnpack_table

# These are the ways in which XNNPACK spells each arithmetic, in names of configs and operators.
SPELLINGS = {
    "float32": ("f32",),
    "int8": ("qs8", "qs8_qc8w", "s8"),
    "uint8": ("qu8", "u8"),
    "dynamic_int8": ("qd8_f32_qc8w", "f32_qd8"),
    "dynamic_int4": ("qd8_f32_qc4w", "f32_qd8"),
    "blockwise_int4": ("qd8_f32_qb4w", "f32_qd8"),
    "weight_only_int8": ("f32_qc8w",),
    "weight_only_int4": ("f32_qc4w",),
}

# These find the range of some floats, and round them to bytes.
ROUNDING_CONFIGS = ("f32_rminmax", "f32_to_qs8_cvt")

# A float32 graph that runs in float16 converts its tensors at the edges, and sums in float32.
HALF_PRECISION_CONFIGS = ("f16_to_f32_cvt", "f32_to_f16_cvt")

# With sparse weights, XNNPACK runs these operations with the channels first.
SPARSE_OPERATIONS = (
    *("spmm", "spmm2", "spmm4", "dwconv2d_chw", "conv_hwc2chw_3x3c3s2", "ibilinear_chw"),
    *("rsum", "rdsum"),
)

# The delegate gives int8 weights a scale for each channel, even if they share one.
_UNREACHED_CONFIGS = {"qs8_dwconv"}

# An operator is named as in create_convolution2d_nhwc_f32.
_OPERATOR = re.compile(r".+_(?P<layout>n[cdhwt]+|nchw2nhwc)(_(?P<spelling>.+))?")
_MOVES_BYTES = (None, "x8", "x16", "x32")


@dataclass(frozen=True)
class XnnpackTrim:
    configs: Mapping[str, frozenset[str]]  # Each op needs these configs.
    cut_functions: list[str]  # These are operators, and rewrites of XNNPACK's graphs.

    @property
    def kept_configs(self) -> set[str]:
        return set().union(*self.configs.values())

    @property
    def cut_configs(self) -> list[str]:
        return sorted(xnnpack_table().configs.keys() - self.kept_configs)


def trim_xnnpack(delegation: Delegation) -> XnnpackTrim:
    configs = {
        key.name: _configs_of(translation, delegation)
        for key, translation in delegation.translations.items()
    }
    if delegation.sparse:
        spellings = _spellings(["float32"], delegation)
        configs["DENSIFY"] = _existing(_combined(spellings, SPARSE_OPERATIONS))
    return XnnpackTrim(configs, _cut_operators(delegation) + _cut_rewrites(delegation))


def microkernel_paths(configs: Iterable[str]) -> list[str]:
    """How the paths of these configs' source files start."""
    return sorted({path for config in configs for path in xnnpack_table().configs[config]})


def _configs_of(translation: Translation, delegation: Delegation) -> frozenset[str]:
    op, arithmetic = translation.op, translation.arithmetic
    if not op.operations:
        return frozenset()
    spellings = _spellings(arithmetic, delegation)
    names = _combined(spellings, op.operations)
    if "int8" in arithmetic or "uint8" in arithmetic:
        names.update(op.quantized_configs)
    if "f32_qd8" in spellings:
        names.update(ROUNDING_CONFIGS)
    if "f16_qd8" in spellings:
        names.update(map(_in_half_precision, ROUNDING_CONFIGS))
    if any("f16" in spelling for spelling in spellings):
        names.update(HALF_PRECISION_CONFIGS, _combined(["f16_f32acc"], op.operations))
    return _existing(names - _UNREACHED_CONFIGS)


def _spellings(arithmetic: Iterable[str], delegation: Delegation) -> set[str]:
    spellings = {spelling for name in arithmetic for spelling in SPELLINGS[name]}
    if delegation.half_precision:
        spellings |= set(map(_in_half_precision, spellings))
    return spellings


def _in_half_precision(name: str) -> str:
    return name.replace("f32", "f16")


def _combined(spellings: Iterable[str], operations: Iterable[str]) -> set[str]:
    return {f"{spelling}_{operation}" for operation in operations for spelling in spellings}


def _existing(configs: set[str]) -> frozenset[str]:
    # XNNPACK does not have every operation in every arithmetic.
    return frozenset(configs & xnnpack_table().configs.keys())


def _cut_rewrites(delegation: Delegation) -> list[str]:
    """Only in these two modes does the delegate give XNNPACK more than one operation at a time."""
    is_needed = {
        "subgraph_rewrite_for_fp16": delegation.half_precision,
        "subgraph_rewrite_for_nchw": delegation.sparse,
        "subgraph_fusion": delegation.half_precision or delegation.sparse,
    }
    return [name for name, needed in is_needed.items() if not needed]


def _cut_operators(delegation: Delegation) -> list[str]:
    """List the operators whose names speak of an arithmetic or a layout that cannot occur."""
    kept_spellings = {*_MOVES_BYTES, *_spellings(delegation.arithmetic, delegation)}

    def is_reached(operator: str) -> bool:
        parts = _OPERATOR.fullmatch(operator)
        assert parts, operator
        has_channels_first = parts["layout"].startswith("nchw")
        return parts["spelling"] in kept_spellings and (delegation.sparse or not has_channels_first)

    return [operator for operator in xnnpack_table().operators if not is_reached(operator)]
