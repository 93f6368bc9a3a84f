"""What a runtime can hold. With these tables the host can plan without the sources.

Scripts generate ops.json and xnnpack.json: see docs/development.md. The lists of forms and of our
own kernels are written by hand: see docs/adding-an-op.md.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from builder.support.folders import NATIVE, TOOLCHAIN_CONFIG
from builder.toolchain.form_text import parse_form
from builder.toolchain.forms import ON_TRUST, TYPES, Form
from builder.toolchain.pins import read_config, runtime_version

RUNTIME_TYPES = tuple(sorted(TYPES))
# The slim workspace teaches the pinned tree about the others.
TREE_TYPES = (
    *("bool", "complex64", "complex128", "float16", "float32", "float64", "int4", "int8", "int16"),
    *("int32", "int64", "resource", "string", "uint8", "uint16", "uint32", "uint64", "variant"),
)
_COMPILED_NODE_FUNCTION = "tflite_builder::kernels::RegisterFlexCompiledNode"
OUR_KERNELS_FOLDER = NATIVE / "slim/kernels"


class OpKey(NamedTuple):
    """A custom op may have the same name as a built-in one."""

    name: str
    custom: bool


@dataclass(frozen=True)
class Kernel:
    """An implementation of an op, and how to get it into a runtime."""

    op: str
    function: str  # This C++ function returns the kernel's TfLiteRegistration.
    custom: bool
    versions: tuple[int, int]  # These are the op's oldest and newest.
    sources: tuple[str, ...]  # These are files of the tree.
    forms: tuple[Form, ...] = ON_TRUST
    our_sources: tuple[str, ...] = ()  # These lie in native/slim/kernels.

    @property
    def key(self) -> OpKey:
        return OpKey(self.op, self.custom)

    @property
    def is_ours(self) -> bool:
        return bool(self.our_sources)

    @property
    def is_compiled(self) -> bool:
        return self.function == _COMPILED_NODE_FUNCTION


class _OurKernelRow(BaseModel):
    """This is one entry of a family's kernels.yaml."""

    model_config = ConfigDict(extra="forbid")

    op: str | list[str]
    versions: tuple[int, int]
    function: str
    sources: list[str]
    forms: list[str]
    custom: bool = False
    tree_sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class XnnpackTable:
    configs: Mapping[str, Sequence[str]]  # For each config, how its microkernels' paths start.
    operators: Sequence[str]


def tree_forms(release: str) -> Mapping[str, tuple[Form, ...]]:
    """Give the forms of each op's kernel in a release of TensorFlow Lite, if they are known."""
    return _forms_by_series().get(".".join(release.split(".")[:2]), {})


@cache
def _forms_by_series() -> dict[str, dict[str, tuple[Form, ...]]]:
    forms: defaultdict[str, dict[str, tuple[Form, ...]]] = defaultdict(dict)
    for path in sorted(TOOLCHAIN_CONFIG.glob("forms/*/*.yaml")):
        for op, texts in read_config(path).items():
            forms[path.parent.name][op] = tuple(map(parse_form, texts))
    return dict(forms)


@cache
def stock_kernels() -> dict[str, Kernel]:
    """The kernels of the pinned tree, by op name."""
    table = json.loads((TOOLCHAIN_CONFIG / "ops.json").read_bytes())
    forms = tree_forms(runtime_version())
    return {
        op: Kernel(
            op=op,
            function=row["function"],
            custom=row["custom"],
            versions=tuple(row["versions"]),
            sources=tuple(row["sources"]),
            forms=forms.get(op, ON_TRUST),
        )
        for op, row in table.items()
    }


def our_kernels() -> Iterator[Kernel]:
    for path in sorted(OUR_KERNELS_FOLDER.glob("*/kernels.yaml")):
        for row in map(_OurKernelRow.model_validate, read_config(path)):
            forms = tuple(map(parse_form, row.forms))
            for op in [row.op] if isinstance(row.op, str) else row.op:
                yield Kernel(
                    op=op,
                    function=f"tflite_builder::kernels::{row.function}",
                    custom=row.custom,
                    versions=row.versions,
                    sources=row.tree_sources,
                    forms=forms,
                    our_sources=tuple(f"{path.parent.name}/{name}" for name in row.sources),
                )


@cache
def slim_kernels() -> dict[str, tuple[Kernel, ...]]:
    """Each op's kernels in the slim workspace, in the order in which a node is offered to them.

    The tree's comes first, so one of ours falls out of use once the tree has its forms.
    """
    kernels_by_op = defaultdict(list)
    for kernel in [*stock_kernels().values(), *our_kernels()]:
        kernels_by_op[kernel.op].append(kernel)
    return {op: _with_same_versions(kernels) for op, kernels in kernels_by_op.items()}


def _with_same_versions(kernels: Sequence[Kernel]) -> tuple[Kernel, ...]:
    """A node's form chooses its kernel, so any of them may meet any version of the op."""
    ends = [version for kernel in kernels for version in kernel.versions]
    return tuple(replace(kernel, versions=(min(ends), max(ends))) for kernel in kernels)


def compiled_kernel(op: str) -> Kernel:
    """This kernel runs the nodes of a Flex op on the code that XLA compiled for them."""
    return Kernel(
        op=op,
        function=_COMPILED_NODE_FUNCTION,
        custom=True,
        versions=(1, 1),
        sources=(),
        our_sources=("flex/compiled_node.cc", "flex/node_def.cc"),
    )


@cache
def xla_ops() -> frozenset[str]:
    """XLA can compile these TensorFlow ops, as scripts/generate_xla_ops.py found."""
    return frozenset(json.loads((TOOLCHAIN_CONFIG / "xla_ops.json").read_bytes()))


@cache
def xnnpack_table() -> XnnpackTable:
    return XnnpackTable(**json.loads((TOOLCHAIN_CONFIG / "xnnpack.json").read_bytes()))
