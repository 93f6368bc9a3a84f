"""Decides which kernels a runtime holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from builder.models.summary import ModelSummary, OpUse
from builder.planning.accelerator_advice import needs_vendor_delegate
from builder.planning.custom_ops import gather_sources
from builder.planning.flex_advice import refuse_flex
from builder.recipe.schema import Runtime
from builder.support.errors import InputError
from builder.toolchain.pins import runtime_version
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel, stock_kernels

# A model with this key in its metadata lets the runtime compute floats in half precision.
_ALLOWS_HALF_PRECISION = "reduced_precision_support"
_COST_OF_SIZE = (
    "the built-in kernels are compiled for size, so nodes that XNNPACK does not take run slower",
    "there are no unwind tables, so a stack trace needs the file in symbols/",
)


@dataclass(frozen=True)
class Selection:
    """A selection is all that decides what gets compiled into a runtime."""

    kernels: tuple[Kernel, ...]
    custom_sources: Mapping[str, bytes]
    """These are the files of the recipe's own ops, by relative path."""
    xnnpack: bool
    all_ops: bool = False
    custom_deps: tuple[str, ...] = ()
    """The recipe's own ops depend on these Bazel targets."""
    flex_ops: tuple[str, ...] = ()
    gpu: bool = False
    op_types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each op that is listed here needs only these types. Any other keeps all of them."""
    half_precision: bool = False
    """This is true if floats may have to be computed in half precision."""
    optimize: str = "speed"

    def types_of(self, op: str) -> tuple[str, ...]:
        """List the types that an op must serve."""
        return self.op_types.get(op, RUNTIME_TYPES)

    @property
    def given_up(self) -> tuple[str, ...]:
        """Say what `optimize: size` has cost."""
        return _COST_OF_SIZE if self.optimize == "size" else ()

    @property
    def op_names(self) -> list[str]:
        return [kernel.op for kernel in self.kernels] + list(self.flex_ops)


def select(
    models: Sequence[ModelSummary], runtime: Runtime, *, own_tree: bool = False
) -> Selection:
    """Select for models in which `unsupported` has found nothing."""
    used = list(chain.from_iterable(model.ops for model in models))
    return Selection(
        kernels=_kernels(used, runtime, own_tree=own_tree),
        custom_sources=gather_sources(_custom_op_files(runtime)),
        xnnpack=runtime.xnnpack,
        all_ops=runtime.ops == "all",
        custom_deps=runtime.custom_op_deps,
        flex_ops=tuple(sorted({op.name for op in used if op.flex})),
        gpu=runtime.gpu,
        op_types=_op_types(used, runtime),
        half_precision=_needs_half_precision(models, runtime),
        optimize=runtime.optimize,
    )


def _kernels(used: Sequence[OpUse], runtime: Runtime, *, own_tree: bool) -> tuple[Kernel, ...]:
    wanted = {op.name for op in used} | set(runtime.extra_ops)
    # A custom op may share a built-in op's name, so the key says which of the two is meant.
    kernels = {
        (name, kernel.custom): kernel
        for name, kernel in stock_kernels().items()
        if runtime.ops == "all" or name in wanted
    }
    if own_tree:
        for op in used:
            if not op.custom:
                kernels[op.name, False] = _kernel_in_own_tree(op, kernels.get((op.name, False)))
    for name, custom_op in runtime.custom_ops.items():
        newest = max((op.version for op in used if op.custom and op.name == name), default=1)
        kernels[name, True] = Kernel(name, custom_op.function, True, (1, newest), ())
    return tuple(kernels[key] for key in sorted(kernels))


def _kernel_in_own_tree(op: OpUse, known: Kernel | None) -> Kernel:
    """Our table describes the pinned tree. The user's may have newer ops and versions."""
    kernel = known or Kernel(op.name, "", False, (1, 1), ())
    oldest, newest = kernel.versions
    return replace(kernel, versions=(oldest, max(newest, op.version)))


def _custom_op_files(runtime: Runtime) -> Iterator[Path]:
    for custom_op in runtime.custom_ops.values():
        for matches_of_pattern in custom_op.sources:
            yield from matches_of_pattern


def _needs_half_precision(models: Sequence[ModelSummary], runtime: Runtime) -> bool:
    if runtime.ops == "all" or "float16" in runtime.extra_types:
        return True
    return any(_ALLOWS_HALF_PRECISION in model.metadata for model in models)


def _op_types(used: Sequence[OpUse], runtime: Runtime) -> dict[str, tuple[str, ...]]:
    if runtime.ops == "all":
        return {}
    extra_types = set(runtime.extra_types)
    if "int16" in extra_types:
        # An op on int16 tensors has int64 biases.
        extra_types.add("int64")

    types_by_op: dict[str, set[str]] = {}
    every_type = set(extra_types)
    for op in used:
        types_by_op.setdefault(op.name, set(extra_types)).update(op.types)
        every_type.update(op.types)
    # Nothing says how a later model will use an extra op, so it gets every type in sight.
    for name in runtime.extra_ops:
        types_by_op[name] = every_type
    return {name: tuple(sorted(types_by_op[name])) for name in sorted(types_by_op)}


def unsupported(
    model: ModelSummary, runtime: Runtime, *, own_tree: bool = False
) -> Iterator[InputError]:
    """Give each reason why the runtime could not load the model.

    What a user's own tree has built in is not known, so its ops and types are taken on trust.
    """
    flex_ops = sorted({op.name for op in model.ops if op.flex})
    if flex_ops and not runtime.flex:
        yield refuse_flex(model.path, flex_ops)

    for op in model.ops:
        supplied_by_user = op.name in runtime.custom_ops if op.custom else own_tree
        if not op.flex and not supplied_by_user:
            yield from _missing_from_stock(model.path, op)

    unknown_types = [name for name in model.types if name not in RUNTIME_TYPES]
    if unknown_types and not own_tree:
        yield InputError(
            f"{model.path} has tensors of type {', '.join(unknown_types)}, "
            f"which {_pinned_release()} lacks.",
            "Convert the model to float32, float16 or int8.",
        )


def _missing_from_stock(model: Path, op: OpUse) -> Iterator[InputError]:
    release = _pinned_release()
    convert_again = "Convert the model with that release, or name a later one as `source`."
    kernel = stock_kernels().get(op.name)
    if kernel is not None and kernel.custom == op.custom:
        oldest, newest = kernel.versions
        if not oldest <= op.version <= newest:
            yield InputError(
                f"{model} uses version {op.version} of {op.name}; "
                f"{release} has versions {oldest} to {newest}.",
                convert_again,
            )
    elif problem := needs_vendor_delegate(model, op):
        yield problem
    elif op.custom:
        yield InputError(
            f"{model} uses the custom op {op.name!r}, which {release} does not have.",
            "Give its sources and register function under runtime.custom_ops, by that name.",
        )
    else:
        yield InputError(f"{model} uses {op.name}, which {release} lacks.", convert_again)


def _pinned_release() -> str:
    return f"TensorFlow Lite {runtime_version()}"
