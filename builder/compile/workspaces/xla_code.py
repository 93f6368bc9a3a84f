"""Puts the code that XLA compiled into the slim workspace, for an AOT class or for a Flex node."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from builder.guest.tensorflow_messages import XlaLayout
from builder.prepare.conversion.xla_nodes import XlaNode
from builder.support.templates import template_renderer

render = template_renderer("builder.compile.workspaces")

_PACKAGE = "selection/flex_nodes"

# A file of native/slim/aot/ is compiled in only if a schedule makes one of these calls.
_CALLS_BY_RUNTIME_FILE = {
    "multiply.cc": ("TypedMatMul", "EigenConv"),
    "convolve.cc": ("EigenConv",),
    "sort.cc": ("TopK", "SortInplace"),
}


def schedule_source(layout: XlaLayout, name: str, constants: str) -> str:
    """Write C++ that defines `Address` and `RunSchedule`, and embeds the file `constants`."""
    symbol = f"tflite_builder_constants_{name.replace('::', '_')}"
    return render("slim/schedule.cc", layout=layout, symbol=symbol, constants=constants)


def runtime_files(layouts: Iterable[XlaLayout]) -> list[str]:
    schedules = "".join(layout.schedule for layout in layouts)
    return [
        file
        for file, calls in _CALLS_BY_RUNTIME_FILE.items()
        if any(call in schedules for call in calls)
    ]


def flex_node_files(nodes: Sequence[XlaNode]) -> dict[str, Path | bytes]:
    """Return the package that holds these nodes' code for each platform."""
    if not nodes:
        return {}
    platforms = sorted(nodes[0].layouts)
    runtime = runtime_files(layout for node in nodes for layout in node.layouts.values())
    files: dict[str, Path | bytes] = {
        f"{_PACKAGE}/BUILD": render(
            "slim/flex_nodes.BUILD", platforms=platforms, runtime=runtime
        ).encode(),
        f"{_PACKAGE}/all_nodes.cc": render("slim/all_nodes.cc", nodes=nodes).encode(),
    }
    for platform in platforms:
        for node in nodes:
            stem = f"{_PACKAGE}/{platform}/{node.name}"
            layout = node.layouts[platform]
            schedule = schedule_source(layout, node.name, f"{stem}.bin")
            source = render("slim/flex_node.cc", compiled=node, layout=layout, schedule=schedule)
            files[f"{stem}.cc"] = source.encode()
            files[f"{stem}_kernels.pic.o"] = node.kernels(platform)
            files[f"{stem}.bin"] = node.constants(platform)
    return files
