"""Which types the large built-in kernels are compiled for."""

from collections import defaultdict
from dataclasses import dataclass

from builder.planning.selection import Selection
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel, stock_kernels

# Each of these branches only on the types of its own inputs and outputs.
_TRIMMED_FILES = {
    f"kernels/{name}.cc"
    for name in (
        *("activations", "add", "batch_matmul", "conv", "depthwise_conv", "div"),
        *("fully_connected", "mul", "pooling", "reduce", "sub", "transpose_conv"),
    )
}
_ALWAYS_KEPT = {"bool", "int32"}  # shapes, axes and biases


@dataclass(frozen=True)
class TrimmedFile:
    kept: tuple[str, ...]
    functions: tuple[str, ...]  # the Register_ functions that stock ops use; the rest are variants

    @property
    def cut(self) -> list[str]:
        return [name for name in RUNTIME_TYPES if name not in self.kept]


def trimmed_files(selection: Selection) -> dict[str, TrimmedFile]:
    """Ops that share a file share its types. Nothing else of a recipe reaches its compile."""
    kept: defaultdict[str, set[str]] = defaultdict(lambda: set(_ALWAYS_KEPT))
    for kernel in selection.kernels:
        for source in _TRIMMED_FILES.intersection(kernel.sources):
            kept[source].update(selection.types_of(kernel.op))
    return {
        source: TrimmedFile(tuple(sorted(types)), _functions_in(source))
        for source, types in sorted(kept.items())
    }


def accepted_types(selection: Selection) -> dict[Kernel, tuple[str, ...]]:
    """For each kernel that has lost a type, those that it has left."""
    files = trimmed_files(selection)
    return {
        kernel: files[source].kept
        for kernel in selection.kernels
        for source in kernel.sources
        if source in files and files[source].cut
    }


def _functions_in(source: str) -> tuple[str, ...]:
    kernels = (kernel for kernel in stock_kernels().values() if source in kernel.sources)
    return tuple(sorted({kernel.function.rpartition("::")[2] for kernel in kernels}))
