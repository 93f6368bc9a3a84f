"""Decides which kernels a runtime holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from builder.models.flex_nodes import FlexNode
from builder.models.summary import ModelSummary, OpUse
from builder.planning.custom_ops import gather_sources
from builder.planning.delegate.arithmetic import arithmetic_of_products
from builder.planning.delegate.patch_effects import PatchEffects, patch_effects
from builder.planning.flex import nodes_to_compile
from builder.planning.kernel_offer import KernelOffer, offered_kernels, with_compiled_kernels
from builder.recipe.schema import Runtime, Source
from builder.support.digests import data_digest, tree_digest
from builder.toolchain.forms import any_fits, narrowed
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel

# Shapes, axes and biases have these types, whichever type an op computes in.
ALWAYS_KEPT_TYPES = ("bool", "int32")
# A model with this key in its metadata lets the runtime compute floats in half precision.
_ALLOWS_HALF_PRECISION = "reduced_precision_support"
_COST_OF_SIZE = (
    "the built-in kernels are compiled for size, so nodes that XNNPACK does not take run slower",
    "there are no unwind tables, so a stack trace needs the file in symbols/",
)

TypesByKernel = Mapping[Kernel, tuple[str, ...]]


@dataclass(frozen=True)
class Selection:
    """A selection is all that decides what gets compiled into a runtime."""

    kernels: tuple[Kernel, ...]
    """An op may have several. They stand together, in the order in which a node tries them."""
    custom_sources: Mapping[str, bytes]
    """These are the files of the recipe's own ops, by relative path."""
    xnnpack: bool
    all_ops: bool = False
    custom_deps: tuple[str, ...] = ()
    """The recipe's own ops depend on these Bazel targets."""
    upstream_flex_ops: tuple[str, ...] = ()
    """TensorFlow's own Flex library serves these. Any other Flex op has kernels like any op."""
    compiled_nodes: tuple[FlexNode, ...] = ()
    """XLA compiles these."""
    gpu: bool = False
    kernel_types: TypesByKernel = field(default_factory=dict)
    """Each kernel that is listed here needs only these types. Any other keeps all of them."""
    half_precision: bool = False
    """This is true if floats may have to be computed in half precision."""
    optimize: str = "speed"
    products: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each op with weights that is listed here needs only these kinds of arithmetic."""
    patches: PatchEffects = field(default_factory=PatchEffects)

    @property
    def has_our_delegate(self) -> bool:
        return self.xnnpack and not self.patches.delegate_files

    def types_of(self, kernel: Kernel) -> tuple[str, ...]:
        """List the types that a kernel must serve."""
        return self.kernel_types.get(kernel, RUNTIME_TYPES)

    def digest(self) -> str:
        """Two selections with the same digest compile to the same runtime."""
        as_plain_data = {
            "kernels": [(kernel.op, kernel.function, kernel.versions) for kernel in self.kernels],
            "kernel_types": [self.types_of(kernel) for kernel in self.kernels],
            "custom_sources": tree_digest(self.custom_sources),
            "compiled_nodes": [node.digest() for node in self.compiled_nodes],
            "patches": vars(self.patches),
        }
        return data_digest(vars(self) | as_plain_data)

    @property
    def given_up(self) -> tuple[str, ...]:
        """Say what `optimize: size` has cost."""
        return _COST_OF_SIZE if self.optimize == "size" else ()

    @property
    def op_names(self) -> list[str]:
        keys = dict.fromkeys(kernel.key for kernel in self.kernels)
        return [key.name for key in keys] + list(self.upstream_flex_ops)


def select(
    models: Sequence[ModelSummary], runtime: Runtime, source: Source, *, with_ours: bool = True
) -> Selection:
    """Select for models in which `unsupported` has found nothing."""
    used = list(chain.from_iterable(model.ops for model in models))
    offer = offered_kernels(used, runtime, source, with_ours=with_ours)
    has_only_upstream = runtime.flex or source.is_own or not with_ours
    compiled_nodes = () if has_only_upstream else nodes_to_compile(models)
    offer = with_compiled_kernels(offer, {node.op for node in compiled_nodes})
    all_ops = runtime.ops == "all"
    kernel_types = {} if all_ops else _needed_kernels(used, runtime, offer)
    offered = chain.from_iterable(offer[key] for key in sorted(offer))
    kernels = tuple(kernel for kernel in offered if all_ops or kernel in kernel_types)
    spare_types = _spare_types(used, runtime)
    exact_uses = [] if all_ops else [op for op in used if op.name not in spare_types]
    return Selection(
        kernels=kernels,
        custom_sources=gather_sources(_custom_op_files(runtime)),
        xnnpack=runtime.xnnpack,
        all_ops=all_ops,
        custom_deps=runtime.custom_op_deps,
        upstream_flex_ops=tuple(sorted({op.name for op in used if op.flex and runtime.flex})),
        compiled_nodes=compiled_nodes,
        gpu=runtime.gpu,
        kernel_types=kernel_types,
        half_precision=_needs_half_precision(models, runtime),
        optimize=runtime.optimize,
        products=arithmetic_of_products(exact_uses),
        patches=patch_effects(source.patches, kernels) if runtime.xnnpack else PatchEffects(),
    )


def serving_kernels(used: Iterable[OpUse], offer: KernelOffer) -> TypesByKernel:
    """Find the kernel that each node goes to, and the types that each such kernel meets."""
    types: defaultdict[Kernel, set[str]] = defaultdict(set)
    for op in used:
        for node in op.traits:
            fitting = (kernel for kernel in offer.get(op.key, ()) if any_fits(kernel.forms, node))
            if kernel := next(fitting, None):
                types[kernel] |= node.types
    return {kernel: tuple(sorted(names)) for kernel, names in types.items()}


def _needed_kernels(used: Sequence[OpUse], runtime: Runtime, offer: KernelOffer) -> TypesByKernel:
    needed = dict(serving_kernels(used, offer))
    spare_types = _spare_types(used, runtime)
    for key, kernels in offer.items():
        if key.custom and key.name in runtime.custom_ops:
            needed[kernels[0]] = RUNTIME_TYPES
        elif key.name in spare_types:
            types = tuple(sorted(spare_types[key.name]))
            for kernel in kernels:
                # A kernel of the tree that is not trimmed serves more types than were asked for.
                if not kernel.is_ours or narrowed(kernel.forms, types + ALWAYS_KEPT_TYPES):
                    needed[kernel] = types
    return needed


def _spare_types(used: Sequence[OpUse], runtime: Runtime) -> dict[str, set[str]]:
    """Give all the types of each op in which the recipe leaves room for later models."""
    extra_types = set(runtime.extra_types)
    if "int16" in extra_types:
        # An op on int16 tensors has int64 biases.
        extra_types.add("int64")

    types_by_op: dict[str, set[str]] = {}
    if extra_types:
        for op in used:
            types_by_op.setdefault(op.name, set(extra_types)).update(op.types)
    # Nothing says how a later model will use an extra op, so it gets every type in sight.
    every_type = extra_types.union(*(op.types for op in used))
    return types_by_op | dict.fromkeys(runtime.extra_ops, every_type)


def _custom_op_files(runtime: Runtime) -> Iterator[Path]:
    for custom_op in runtime.custom_ops.values():
        for matches_of_pattern in custom_op.sources:
            yield from matches_of_pattern


def _needs_half_precision(models: Sequence[ModelSummary], runtime: Runtime) -> bool:
    if runtime.ops == "all" or "float16" in runtime.extra_types:
        return True
    return any(_ALLOWS_HALF_PRECISION in model.metadata for model in models)
