"""Keeps the effect of a recipe's patches on code that our delegate would otherwise stand in for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.planning.delegate.ops import DELEGATED_OPS
from builder.recipe.patches import changed_lite_files
from builder.toolchain.runtime_tables import Kernel

_DELEGATE_SOURCE = re.compile(r"delegates/xnnpack/.*(?<!_test)(?<!_tester)\.(cc|h)")


@dataclass(frozen=True)
class PatchEffects:
    delegate_files: tuple[str, ...] = ()
    """The patches change these files of the tree's delegate, so that is built in place of ours."""
    ops: tuple[str, ...] = ()
    """The patches change these ops' kernels, so our delegate leaves their nodes alone."""

    def explain(self) -> Iterator[str]:
        if self.delegate_files:
            yield (
                f"they change {', '.join(self.delegate_files)}, so TensorFlow Lite's XNNPACK "
                "delegate is built in place of ours, with all of XNNPACK: larger, and slower"
            )
        elif self.ops:
            yield (
                f"they change the kernels of {', '.join(self.ops)}, so XNNPACK leaves those "
                "nodes to the patched kernels"
            )


def patch_effects(patches: Sequence[Path], kernels: Iterable[Kernel]) -> PatchEffects:
    changed = changed_lite_files(patches)
    delegate_files = filter(_DELEGATE_SOURCE.fullmatch, changed)
    ops = {kernel.op for kernel in kernels if changed.intersection(kernel.sources)}
    return PatchEffects(tuple(sorted(delegate_files)), tuple(sorted(ops & DELEGATED_OPS.keys())))
