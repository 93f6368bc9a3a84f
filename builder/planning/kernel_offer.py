"""Lists the kernels from which a recipe's selection is made."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from builder.models.summary import OpUse
from builder.recipe.patches import changed_lite_files
from builder.recipe.schema import Runtime, Source
from builder.toolchain.forms import ON_TRUST
from builder.toolchain.runtime_tables import (
    Kernel,
    OpKey,
    compiled_kernel,
    slim_kernels,
    stock_kernels,
)

# A node goes to the first of its op's kernels that has a form for it.
KernelOffer = Mapping[OpKey, Sequence[Kernel]]


def offered_kernels(
    used: Sequence[OpUse], runtime: Runtime, source: Source, *, with_ours: bool = True
) -> KernelOffer:
    """Our own kernels need the slim workspace. What a user wrote or changed is taken on trust."""
    offer: dict[OpKey, Sequence[Kernel]]
    if with_ours and not source.is_own:
        offer = {kernels[0].key: kernels for kernels in slim_kernels().values()}
    else:
        offer = {kernel.key: [kernel] for kernel in stock_kernels().values()}

    changed = stock_kernels().values() if source.is_own else _patched_kernels(source)
    for kernel in changed:
        known = offer[kernel.key]
        offer[kernel.key] = [*known, replace(known[0], forms=ON_TRUST)]

    if source.is_own:
        for op in used:
            if not op.custom:
                offer[op.key] = [_kernel_in_own_tree(op, offer.get(op.key))]
    for name, custom_op in runtime.custom_ops.items():
        key = OpKey(name, custom=True)
        newest = max((op.version for op in used if op.key == key), default=1)
        offer[key] = [Kernel(name, custom_op.function, True, (1, newest), ())]
    return offer


def with_compiled_kernels(offer: KernelOffer, flex_ops: Iterable[str]) -> KernelOffer:
    """XLA's code comes last, since it serves only the nodes that no other kernel takes."""
    kernels = map(compiled_kernel, flex_ops)
    return {**offer, **{kernel.key: [*offer.get(kernel.key, ()), kernel] for kernel in kernels}}


def _patched_kernels(source: Source) -> Iterable[Kernel]:
    changed = changed_lite_files(source.patches)
    return [kernel for kernel in stock_kernels().values() if changed.intersection(kernel.sources)]


def _kernel_in_own_tree(op: OpUse, known: Sequence[Kernel] | None) -> Kernel:
    """Our table describes the pinned tree. The user's may have newer ops and versions."""
    kernel = known[-1] if known else Kernel(op.name, "", False, (1, 1), ())
    oldest, newest = kernel.versions
    return replace(kernel, versions=(oldest, max(newest, op.version)))
