"""What the pinned runtime holds. With these tables the host can plan without the sources.

Scripts generate both files: see docs/development.md.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from builder.support.folders import TOOLCHAIN_CONFIG

RUNTIME_TYPES = (
    *("bool", "complex64", "complex128", "float16", "float32", "float64", "int4", "int8", "int16"),
    *("int32", "int64", "resource", "string", "uint8", "uint16", "uint32", "uint64", "variant"),
)


@dataclass(frozen=True)
class Kernel:
    """An op's implementation, and how to get it into a runtime."""

    op: str
    function: str  # This C++ function returns the kernel's TfLiteRegistration.
    custom: bool
    versions: tuple[int, int]  # These are the oldest and the newest.
    sources: tuple[str, ...]


@dataclass(frozen=True)
class XnnpackTable:
    configs: Mapping[str, Sequence[str]]  # For each config, how its microkernels' paths start.
    operators: Sequence[str]


@cache
def stock_kernels() -> dict[str, Kernel]:
    """The kernels of the pinned runtime, by op name."""
    table = json.loads((TOOLCHAIN_CONFIG / "ops.json").read_bytes())
    return {
        op: Kernel(
            op=op,
            function=row["function"],
            custom=row["custom"],
            versions=tuple(row["versions"]),
            sources=tuple(row["sources"]),
        )
        for op, row in table.items()
    }


@cache
def xnnpack_table() -> XnnpackTable:
    return XnnpackTable(**json.loads((TOOLCHAIN_CONFIG / "xnnpack.json").read_bytes()))
