from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from builder.cli.output import json_option, print_json, print_rows, say
from builder.models.reader import read_models
from builder.models.summary import EntryPoint, ModelSummary
from builder.planning.selection import unsupported
from builder.planning.tensorflow_model import (
    TensorFlowModel,
    read_tensorflow_model,
    tensorflow_format,
)
from builder.recipe.schema import Runtime
from builder.support.units import format_file_size


@click.command("inspect")
@click.argument(
    "models", metavar="MODEL...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@json_option
def command(models: tuple[Path, ...], as_json: bool) -> None:
    """Show each model's ops, versions, types and signatures.

    A TensorFlow model is summarised as summarize_graph did, which needs an engine.
    """
    summaries = read_models(path for path in models if not tensorflow_format(path))
    graphs = [_summarise(read_tensorflow_model(path)) for path in models if tensorflow_format(path)]
    if as_json:
        print_json({"models": [*map(_describe, summaries), *graphs]})
        return
    for model in summaries:
        _print(model)
    for graph in graphs:
        _print_graph(graph)


def _summarise(model: TensorFlowModel) -> dict[str, Any]:
    from builder.prepare.conversion.one_off import run_task  # the Docker SDK is slow to import

    findings, _ = run_task("Reading", model, task="inspect")
    return {"path": str(model.path), "bytes": model.size, "format": model.format, **findings}


def _print_graph(graph: dict[str, Any]) -> None:
    say(f"{graph['path']}  ({format_file_size(graph['bytes'])}, {graph['format']})", bold=True)
    for entry in graph["signatures"]:
        if graph["format"] == "saved_model":
            say(f"  signature {entry['key']}")
        print_rows(
            (
                role,
                port["name"],
                port["type"],
                str(port["shape"]).replace("None", "?"),
                port["tensor"],
            )
            for role, group in (("in", "inputs"), ("out", "outputs"))
            for port in entry[group]
        )
        counts = ("nodes", "parameters", "variables", "control_edges", "batch_norms")
        say("  " + ", ".join(f"{entry[name]:,} {name.replace('_', ' ')}" for name in counts))
        print_rows((op, f"x{count}") for op, count in entry["ops"].items())


def _describe(model: ModelSummary) -> dict[str, Any]:
    def ports(entry: EntryPoint) -> dict[str, Any]:
        return {
            role: [{"name": p.name, "type": p.type, "shape": p.declared_shape} for p in group]
            for role, group in (("inputs", entry.inputs), ("outputs", entry.outputs))
        }

    return {
        "path": str(model.path),
        "bytes": model.size,
        "subgraphs": model.subgraphs,
        "ops": [{**asdict(op), "flex": op.flex} for op in model.ops],
        "types": model.types,
        "flex_ops": sorted({op.name for op in model.ops if op.flex}),
        "custom_ops": sorted({op.name for op in model.ops if op.custom and not op.flex}),
        **ports(model.main),
        "signatures": [{"key": entry.key, **ports(entry)} for entry in model.signatures],
        "problems": [error.message for error in unsupported(model, Runtime())],
    }


def _print(model: ModelSummary) -> None:
    say(f"{model.path}  ({format_file_size(model.size)}, subgraphs: {model.subgraphs})", bold=True)
    print_rows(
        (
            op.name + (" (Flex)" if op.flex else " (custom)" if op.custom else ""),
            f"v{op.version}",
            f"x{op.nodes}",
            " ".join(op.types),
        )
        for op in model.ops
    )
    for entry in model.signatures or [model.main]:
        say(f"  signature {entry.key}" if entry.key is not None else "  no signatures")
        print_rows(
            (
                (role, port.name, port.type, str(list(port.declared_shape)))
                for role, group in (("in", entry.inputs), ("out", entry.outputs))
                for port in group
            ),
            indent=4,
        )
    for error in unsupported(model, Runtime()):
        say(f"  note: {error.message} {error.remedy}")
