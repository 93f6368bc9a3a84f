"""Decides which tensor types the large built-in kernels are compiled for."""

from collections import defaultdict
from dataclasses import dataclass

from builder.planning.selection import Selection
from builder.toolchain.runtime_tables import RUNTIME_TYPES, Kernel, stock_kernels

# Each of these branches only on the types of its own inputs and outputs. A kernel that branches on
# the type of a temporary tensor could reach code that was cut, unseen by the guard.
TRIMMABLE_FILES = frozenset(
    {
        "kernels/activations.cc",
        "kernels/add.cc",
        "kernels/batch_matmul.cc",
        "kernels/conv.cc",
        "kernels/depthwise_conv.cc",
        "kernels/div.cc",
        "kernels/fully_connected.cc",
        "kernels/mul.cc",
        "kernels/pooling.cc",
        "kernels/reduce.cc",
        "kernels/sub.cc",
        "kernels/transpose_conv.cc",
    }
)
# Shapes, axes and biases have these types, whichever type an op computes in.
_ALWAYS_KEPT_TYPES = ("bool", "int32")


@dataclass(frozen=True)
class TrimmedFile:
    kept: tuple[str, ...]  # The file is compiled for these types.
    # Stock ops use these Register_ functions. The file's others are variants that nothing selects.
    functions: tuple[str, ...]

    @property
    def cut(self) -> list[str]:
        """The types that the file is compiled without."""
        return [name for name in RUNTIME_TYPES if name not in self.kept]


def trimmed_files(selection: Selection) -> dict[str, TrimmedFile]:
    """What is left of each trimmable file that the selection needs.

    Ops that share a file share its types. Nothing else of a recipe reaches the file's compile, so
    recipes that agree on those types find it in the cache.
    """
    kept_types: defaultdict[str, set[str]] = defaultdict(lambda: set(_ALWAYS_KEPT_TYPES))
    for kernel in selection.kernels:
        for source in TRIMMABLE_FILES.intersection(kernel.sources):
            kept_types[source].update(selection.types_of(kernel.op))
    return {
        source: TrimmedFile(kept=tuple(sorted(types)), functions=_stock_functions_in(source))
        for source, types in sorted(kept_types.items())
    }


def accepted_types(selection: Selection) -> dict[Kernel, tuple[str, ...]]:
    """The types that a kernel has left, for each kernel that has lost one and so needs a guard."""
    files = trimmed_files(selection)
    return {
        kernel: files[source].kept
        for kernel in selection.kernels
        for source in kernel.sources
        if source in files and files[source].cut
    }


def _stock_functions_in(source: str) -> tuple[str, ...]:
    kernels = [kernel for kernel in stock_kernels().values() if source in kernel.sources]
    names_without_namespace = {kernel.function.rpartition("::")[2] for kernel in kernels}
    return tuple(sorted(names_without_namespace))
