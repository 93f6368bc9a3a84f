"""Decides which tensor types the kernels are compiled for, and what they then accept."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from builder.planning.selection import ALWAYS_KEPT_TYPES, Selection
from builder.toolchain.forms import Form, narrowed
from builder.toolchain.runtime_tables import RUNTIME_TYPES, TREE_TYPES, Kernel, stock_kernels

# These are the tree's large kernels. Each branches only on the types of its own inputs and outputs.
# One that branches on the type of a temporary tensor could reach code that was cut, unseen by its
# forms. Every kernel of ours is trimmed too.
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


@dataclass(frozen=True)
class TrimmedFile:
    kept: tuple[str, ...]  # The file is compiled for these types.
    # Stock ops use these Register_ functions. The file's others are variants that nothing selects.
    functions: tuple[str, ...]

    @property
    def cut(self) -> list[str]:
        """The types that the file is compiled without."""
        return [name for name in TREE_TYPES if name not in self.kept]


@dataclass(frozen=True)
class HeldOp:
    """This is what a runtime holds of one op."""

    name: str
    custom: bool
    versions: tuple[int, int]
    forms: tuple[tuple[Kernel, Form], ...]  # A node goes to the kernel of the first that it fits.
    types: tuple[str, ...] | None  # They are given only if each of its kernels has lost some.


def trimmed_files(selection: Selection) -> dict[str, TrimmedFile]:
    """What is left of each trimmable file of the tree that the selection needs."""
    return {
        source: TrimmedFile(kept=types, functions=_stock_functions_in(source))
        for source, types in _types_by_file(selection).items()
        if source in TRIMMABLE_FILES
    }


def our_files(selection: Selection) -> dict[str, tuple[str, ...]]:
    """The types for which each file of our own kernels is compiled."""
    types_by_file = _types_by_file(selection)
    return {
        source: types for source, types in types_by_file.items() if source not in TRIMMABLE_FILES
    }


def accepted_types(selection: Selection) -> dict[Kernel, tuple[str, ...]]:
    """The types that a kernel has left, for each kernel that has lost one."""
    types_by_file = _types_by_file(selection)
    accepted = {}
    for kernel in selection.kernels:
        kept = set(RUNTIME_TYPES).intersection(*(types_by_file[f] for f in _files_to_trim(kernel)))
        if kept != set(RUNTIME_TYPES):
            accepted[kernel] = tuple(sorted(kept))
    return accepted


def held_ops(selection: Selection) -> list[HeldOp]:
    """Both the runtime's resolver and the artifact's list of ops are written from these."""
    accepted = accepted_types(selection)
    ops = []
    for key, group in groupby(selection.kernels, key=lambda kernel: kernel.key):
        kernels = list(group)
        forms = tuple(
            (kernel, form)
            for kernel in kernels
            for form in narrowed(kernel.forms, accepted.get(kernel, RUNTIME_TYPES))
        )
        types = None
        if all(kernel in accepted for kernel in kernels):
            types = tuple(sorted({name for kernel in kernels for name in accepted[kernel]}))
        ops.append(HeldOp(key.name, key.custom, kernels[0].versions, forms, types))
    return ops


def _types_by_file(selection: Selection) -> dict[str, tuple[str, ...]]:
    """Kernels that share a file share its types.

    Nothing else of a recipe reaches the file's compile, so recipes that agree on those types find
    it in the cache.
    """
    kept_types: defaultdict[str, set[str]] = defaultdict(lambda: set(ALWAYS_KEPT_TYPES))
    for kernel in selection.kernels:
        for source in _files_to_trim(kernel):
            kept_types[source].update(selection.types_of(kernel))
    return {source: tuple(sorted(types)) for source, types in sorted(kept_types.items())}


def _files_to_trim(kernel: Kernel) -> set[str]:
    return {*kernel.our_sources, *TRIMMABLE_FILES.intersection(kernel.sources)}


def _stock_functions_in(source: str) -> tuple[str, ...]:
    kernels = [kernel for kernel in stock_kernels().values() if source in kernel.sources]
    names_without_namespace = {kernel.function.rpartition("::")[2] for kernel in kernels}
    return tuple(sorted(names_without_namespace))
