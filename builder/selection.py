"""Decides which kernels a runtime holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from builder.custom_ops import gather_sources
from builder.errors import InputError
from builder.models.summary import ModelSummary, OpUse
from builder.pins import Kernel, runtime_version, stock_kernels
from builder.recipe.schema import Runtime

RUNTIME_TYPES = (
    *("bool", "complex64", "complex128", "float16", "float32", "float64", "int4", "int8", "int16"),
    *("int32", "int64", "resource", "string", "uint8", "uint16", "uint32", "uint64", "variant"),
)


@dataclass(frozen=True)
class Selection:
    kernels: tuple[Kernel, ...]
    custom_sources: Mapping[str, bytes]
    xnnpack: bool


def select(models: Sequence[ModelSummary], runtime: Runtime) -> Selection:
    """The selection for models in which `unsupported` finds nothing."""
    stock = stock_kernels()
    used = [op for model in models for op in model.ops]
    wanted = set(stock) if runtime.ops == "all" else {op.name for op in used} | {*runtime.extra_ops}
    kernels = {(name, stock[name].custom): stock[name] for name in wanted if name in stock}
    for name, custom_op in runtime.custom_ops.items():
        newest = max((op.version for op in used if op.custom and op.name == name), default=1)
        kernels[name, True] = Kernel(name, custom_op.function, True, (1, newest), ())
    return Selection(
        kernels=tuple(kernels[key] for key in sorted(kernels)),
        custom_sources=gather_sources(
            path for op in runtime.custom_ops.values() for paths in op.sources for path in paths
        ),
        xnnpack=runtime.xnnpack,
    )


def unsupported(model: ModelSummary, runtime: Runtime) -> Iterator[InputError]:
    """Each reason why the pinned runtime could not load the model."""
    release = f"TensorFlow Lite {runtime_version()}"
    convert_again = f"Convert the model with TensorFlow {runtime_version()}, or avoid that op."
    if flex := [op.name for op in model.ops if op.flex]:
        yield InputError(
            f"{model.path} needs Select TF (Flex) ops, which this release cannot build: "
            f"{', '.join(flex)}.",
            "Convert it with TFLITE_BUILTINS alone, replacing the ops that have no built-in form.",
        )
    for op in model.ops:
        if op.flex or (op.custom and op.name in runtime.custom_ops):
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
    if types := [name for name in model.types if name not in RUNTIME_TYPES]:
        yield InputError(
            f"{model.path} has tensors of type {', '.join(types)}, which {release} lacks.",
            "Convert the model to float32, float16 or int8.",
        )


def _stock_kernel(op: OpUse) -> Kernel | None:
    kernel = stock_kernels().get(op.name)
    return kernel if kernel and kernel.custom == op.custom else None
