"""Says what the delegate holds for a selection."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from builder.planning.delegate.arithmetic import possible_arithmetic
from builder.planning.delegate.ops import (
    DELEGATED_CUSTOM_OPS,
    DELEGATED_OPS,
    FUSE_EPILOGUE,
    REWRITES,
    DelegatedOp,
    Rewrite,
)
from builder.planning.selection import Selection
from builder.toolchain.runtime_tables import Kernel, OpKey


@dataclass(frozen=True)
class Translation:
    """The delegate takes the nodes of one op that compute in one of these ways."""

    op: DelegatedOp
    arithmetic: tuple[str, ...]


@dataclass(frozen=True)
class Delegation:
    translations: Mapping[OpKey, Translation]
    half_precision: bool  # This says whether float32 graphs may run in float16.
    sparse: bool  # This says whether a model may have sparse weights.

    @property
    def arithmetic(self) -> set[str]:
        return {name for each in self.translations.values() for name in each.arithmetic}

    def arithmetic_of(self, *ops: str) -> set[str]:
        translations = (each for key, each in self.translations.items() if key.name in ops)
        return {name for each in translations for name in each.arithmetic}

    @property
    def rewrites(self) -> list[Rewrite]:
        """These serve every processor."""
        return self._applicable(REWRITES)

    @property
    def x86_rewrites(self) -> list[Rewrite]:
        return self._applicable([FUSE_EPILOGUE])

    @property
    def sources(self) -> list[str]:
        """List the files of native/slim/delegate/ that only some selections need."""
        families = {f"families/{each.op.family}.cc" for each in self.translations.values()}
        rewrites = {f"rewrites/{each.file}.cc" for each in self.rewrites + self.x86_rewrites}
        return sorted(families | rewrites)

    def _applicable(self, rewrites: Iterable[Rewrite]) -> list[Rewrite]:
        ops = {key.name for key in self.translations}
        return [rewrite for rewrite in rewrites if rewrite.can_apply(ops)]


def plan_delegation(selection: Selection) -> Delegation:
    translations: dict[OpKey, Translation] = {}
    for kernel in selection.kernels:
        op = (DELEGATED_CUSTOM_OPS if kernel.custom else DELEGATED_OPS).get(kernel.op)
        if not op or not selection.has_our_delegate or kernel.op in selection.patches.ops:
            continue
        needed = _arithmetic_of_kernel(kernel, selection)
        if earlier := translations.get(kernel.key):
            needed.update(earlier.arithmetic)
        arithmetic = tuple(name for name in op.arithmetic if name in needed)
        if arithmetic or not op.arithmetic:
            translations[kernel.key] = Translation(op, arithmetic)
    is_sparse = any(kernel.op == "DENSIFY" for kernel in selection.kernels)
    return Delegation(translations, selection.half_precision, is_sparse)


def _arithmetic_of_kernel(kernel: Kernel, selection: Selection) -> set[str]:
    if kernel.op in selection.products:
        return set(selection.products[kernel.op])
    return possible_arithmetic(selection.types_of(kernel))
