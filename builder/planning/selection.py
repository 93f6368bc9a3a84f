"""Decides which kernels a runtime holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from builder.models.summary import ModelSummary, OpUse
from builder.planning.custom_ops import gather_sources
from builder.planning.flex_advice import refuse_flex
from builder.recipe.schema import Runtime
from builder.support.errors import InputError
from builder.toolchain.pins import runtime_version
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel, stock_kernels

_ALLOWS_HALF_PRECISION = "reduced_precision_support"  # a key of a model's metadata
_COST_OF_SIZE = (
    "the built-in kernels are compiled for size, so nodes that XNNPACK does not take run slower",
    "there are no unwind tables, so a stack trace needs the file in symbols/",
)


@dataclass(frozen=True)
class Selection:
    kernels: tuple[Kernel, ...]
    custom_sources: Mapping[str, bytes]
    xnnpack: bool
    all_ops: bool = False
    custom_deps: tuple[str, ...] = ()
    flex_ops: tuple[str, ...] = ()
    gpu: bool = False
    op_types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    half_precision: bool = False
    optimize: str = "speed"

    def types_of(self, op: str) -> tuple[str, ...]:
        """The types that an op must serve."""
        return self.op_types.get(op, RUNTIME_TYPES)

    @property
    def given_up(self) -> tuple[str, ...]:
        return _COST_OF_SIZE if self.optimize == "size" else ()

    @property
    def op_names(self) -> list[str]:
        return [*(kernel.op for kernel in self.kernels), *self.flex_ops]


def select(
    models: Sequence[ModelSummary], runtime: Runtime, *, own_tree: bool = False
) -> Selection:
    """The selection for models in which `unsupported` finds nothing."""
    stock = stock_kernels()
    used = [op for model in models for op in model.ops]
    wanted = set(stock) if runtime.ops == "all" else {op.name for op in used} | {*runtime.extra_ops}
    kernels = {(name, stock[name].custom): stock[name] for name in wanted if name in stock}
    for op in used if own_tree else ():
        # The table describes the pinned tree. Another may have newer ops and versions.
        if not op.custom:
            known = kernels.get((op.name, False), Kernel(op.name, "", False, (1, 1), ()))
            newest = max(known.versions[1], op.version)
            kernels[op.name, False] = replace(known, versions=(known.versions[0], newest))
    for name, custom_op in runtime.custom_ops.items():
        newest = max((op.version for op in used if op.custom and op.name == name), default=1)
        kernels[name, True] = Kernel(name, custom_op.function, True, (1, newest), ())
    return Selection(
        kernels=tuple(kernels[key] for key in sorted(kernels)),
        custom_sources=gather_sources(
            path for op in runtime.custom_ops.values() for paths in op.sources for path in paths
        ),
        xnnpack=runtime.xnnpack,
        all_ops=runtime.ops == "all",
        custom_deps=runtime.custom_op_deps,
        flex_ops=tuple(sorted({op.name for op in used if op.flex})),
        gpu=runtime.gpu,
        op_types=_op_types(used, runtime),
        half_precision=runtime.ops == "all"
        or "float16" in runtime.extra_types
        or any(_ALLOWS_HALF_PRECISION in model.metadata for model in models),
        optimize=runtime.optimize,
    )


def _op_types(used: Sequence[OpUse], runtime: Runtime) -> dict[str, tuple[str, ...]]:
    if runtime.ops == "all":
        return {}
    extra = {*runtime.extra_types, *(["int64"] if "int16" in runtime.extra_types else [])}  # biases
    # Nothing says how a later model will use an extra op, so it gets every type in sight.
    types = {name: extra.union(*(op.types for op in used)) for name in runtime.extra_ops}
    for op in used:
        types.setdefault(op.name, set(extra)).update(op.types)
    return {name: tuple(sorted(types[name])) for name in sorted(types)}


def unsupported(
    model: ModelSummary, runtime: Runtime, *, own_tree: bool = False
) -> Iterator[InputError]:
    """Each reason why the runtime could not load the model. Of a user's tree, less is known."""
    release = f"TensorFlow Lite {runtime_version()}"
    convert_again = "Convert the model with that release, or name a later one as `source`."
    if not runtime.flex and (flex := sorted({op.name for op in model.ops if op.flex})):
        yield refuse_flex(model.path, flex)
    for op in model.ops:
        if op.flex or (op.name in runtime.custom_ops if op.custom else own_tree):
            continue
        if (kernel := _stock_kernel(op)) is None and op.custom:
            yield InputError(
                f"{model.path} uses the custom op {op.name!r}, which {release} does not have.",
                "Give its sources and register function under runtime.custom_ops, by that name.",
            )
        elif kernel is None:
            yield InputError(f"{model.path} uses {op.name}, which {release} lacks.", convert_again)
        elif not kernel.versions[0] <= op.version <= kernel.versions[1]:
            yield InputError(
                f"{model.path} uses version {op.version} of {op.name}; {release} has versions "
                f"{kernel.versions[0]} to {kernel.versions[1]}.",
                convert_again,
            )
    if not own_tree and (types := [name for name in model.types if name not in RUNTIME_TYPES]):
        yield InputError(
            f"{model.path} has tensors of type {', '.join(types)}, which {release} lacks.",
            "Convert the model to float32, float16 or int8.",
        )


def _stock_kernel(op: OpUse) -> Kernel | None:
    kernel = stock_kernels().get(op.name)
    return kernel if kernel and kernel.custom == op.custom else None
