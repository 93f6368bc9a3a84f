"""Makes the files that go with every runtime: its licences, debug symbols and list of ops."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from builder.artifacts.packing import files_in
from builder.compile.job import Binary
from builder.formats.op_list import ListedNode, ListedOp, OpList
from builder.planning.selection import Selection
from builder.planning.trimming.kernels import held_ops
from builder.prepare.prepared_build import PreparedBuild
from builder.toolchain.form_text import form_text
from builder.toolchain.platforms import Platform
from builder.toolchain.runtime_tables import RUNTIME_TYPES, TREE_TYPES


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


def platform_named_by(symbols_path: str, platforms: Iterable[Platform]) -> Platform:
    """Tell from a path that `symbol_files` gave which of these platforms its library is for."""
    name = library_named_by(symbols_path).partition("/")[0]
    return next(platform for platform in platforms if platform.name == name)


def op_list_json(build: PreparedBuild, binaries: Sequence[Binary], api: str | None = None) -> bytes:
    """Write the list of ops, from which `check` tells whether another model would run."""
    selection = build.runtime.selection
    has_only_the_trees_types = build.runtime.workspace.is_upstream and not build.source.is_own
    op_list = OpList(
        name=build.product.name,
        version=build.product.version,
        runtime=build.tree.version,
        xnnpack=selection.xnnpack,
        ops=_listed_ops(selection),
        types=list(TREE_TYPES if has_only_the_trees_types else RUNTIME_TYPES),
        platforms=[binary.platform.name for binary in binaries],
        cpus={each.platform.name: each.platform.cpu.name for each in binaries if each.platform.cpu}
        or None,
        min_sdk=binaries[0].min_sdk,
        api=api,
    )
    return op_list.model_dump_json(indent=1, exclude_none=True).encode() + b"\n"


def _listed_ops(selection: Selection) -> list[ListedOp]:
    ops = [
        ListedOp(
            name=op.name,
            custom=op.custom,
            min_version=op.versions[0],
            max_version=op.versions[1],
            types=op.types,
            forms=[form_text(form) for kernel, form in op.forms if not kernel.is_compiled],
            compiled=_listed_nodes(op.name, selection) or None,
        )
        for op in held_ops(selection)
    ]
    for name in selection.upstream_flex_ops:
        ops.append(ListedOp(name=name, custom=True, min_version=1, max_version=1))
    return ops


def _listed_nodes(op: str, selection: Selection) -> list[ListedNode]:
    nodes = (node for node in selection.compiled_nodes if node.op == op)
    return [ListedNode(digest=node.digest(), inputs=node.inputs_in_words) for node in nodes]
