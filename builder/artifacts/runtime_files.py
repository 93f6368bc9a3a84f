"""Makes the files that go with every runtime: its licences, debug symbols and list of ops."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from builder.artifacts.packing import files_in
from builder.compile.job import Binary
from builder.formats.op_list import ListedOp, OpList
from builder.planning.selection import Selection
from builder.planning.trimming.kernels import accepted_types
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.platforms import PLATFORMS, Platform
from builder.toolchain.runtime_tables import RUNTIME_TYPES


def licence_files(built: Path, binary: Binary, prefix: str = "") -> dict[str, bytes]:
    """Read the licences of everything that is linked into the binary."""
    return files_in(built / binary.licences, prefix)


def symbol_files(built: Path, binaries: Iterable[Binary], library: str) -> dict[str, bytes]:
    """Read each binary's debug symbols, and give them their paths in the output folder."""
    return {
        f"symbols/{binary.platform.name}/{library}.debug": (built / binary.symbols).read_bytes()
        for binary in binaries
    }


def library_named_by(symbols_path: str) -> str:
    """Turn a path from `symbol_files` into a name for its library that every version shares."""
    return symbols_path.removeprefix("symbols/").removesuffix(".debug")


def platform_named_by(symbols_path: str) -> Platform:
    """Tell from a path that `symbol_files` gave which platform its library is for."""
    return PLATFORMS[library_named_by(symbols_path).partition("/")[0]]


def op_list_json(build: PreparedBuild, binaries: Sequence[Binary], api: str | None = None) -> bytes:
    """Write the list of ops, from which `check` tells whether another model would run."""
    selection = build.runtime.selection
    op_list = OpList(
        name=build.product.name,
        version=build.product.version,
        runtime=build.tree.version,
        xnnpack=selection.xnnpack,
        ops=_listed_ops(selection),
        types=list(RUNTIME_TYPES),
        platforms=[binary.platform.name for binary in binaries],
        min_sdk=binaries[0].min_sdk,
        api=api,
    )
    return op_list.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"


def _listed_ops(selection: Selection) -> list[ListedOp]:
    types_by_kernel = accepted_types(selection)
    ops = []
    for kernel in selection.kernels:
        min_version, max_version = kernel.versions
        ops.append(
            ListedOp(
                name=kernel.op,
                custom=kernel.custom,
                min_version=min_version,
                max_version=max_version,
                types=types_by_kernel.get(kernel),
            )
        )
    for name in selection.flex_ops:
        ops.append(ListedOp(name=name, custom=True, min_version=1, max_version=1))
    return ops
