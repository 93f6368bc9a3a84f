"""`inspect` shows what is in .tflite files, bundles and TensorFlow models."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import click

from builder.cli.output import json_option, print_json, print_rows, say
from builder.guest.tensorflow_messages import GraphPort, SignatureSummary
from builder.models.reader import read_models
from builder.models.summary import EntryPoint, ModelSummary, OpUse, Port
from builder.planning.tensorflow_model import (
    TensorFlowModel,
    read_tensorflow_model,
    tensorflow_format,
)
from builder.planning.unsupported import unsupported
from builder.recipe.schema import Runtime
from builder.support.progress import Progress
from builder.support.units import format_file_size
from builder.toolchain.form_text import describe_operand
from builder.toolchain.forms import USUAL_ENCODINGS


@dataclass(frozen=True)
class _InspectedGraph:
    model: TensorFlowModel
    signatures: Sequence[SignatureSummary]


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
    graphs = [_inspect_graph(path) for path in models if tensorflow_format(path)]
    if as_json:
        print_json({"models": [*map(_tflite_json, summaries), *map(_graph_json, graphs)]})
        return
    for summary in summaries:
        _print_tflite(summary)
    for graph in graphs:
        _print_graph(graph)


def _tflite_json(model: ModelSummary) -> dict[str, Any]:
    return {
        "path": str(model.path),
        "bytes": model.size,
        "subgraphs": model.subgraphs,
        "ops": [_op_json(op) for op in model.ops],
        "types": model.types,
        "flex_ops": sorted({op.name for op in model.ops if op.flex}),
        "custom_ops": sorted({op.name for op in model.ops if op.custom and not op.flex}),
        **_entry_json(model.main),
        "signatures": [{"key": entry.key, **_entry_json(entry)} for entry in model.signatures],
        "problems": [error.message for error in unsupported(model, Runtime())],
    }


def _op_json(op: OpUse) -> dict[str, Any]:
    return {
        "name": op.name,
        "version": op.version,
        "custom": op.custom,
        "nodes": op.nodes,
        "types": op.types,
        "flex": op.flex,
    }


def _entry_json(entry: EntryPoint) -> dict[str, Any]:
    return {
        "inputs": [_port_json(port) for port in entry.inputs],
        "outputs": [_port_json(port) for port in entry.outputs],
    }


def _port_json(port: Port) -> dict[str, Any]:
    return {"name": port.name, "type": port.type, "shape": port.declared_shape}


def _print_tflite(model: ModelSummary) -> None:
    say(f"{model.path}  ({format_file_size(model.size)}, subgraphs: {model.subgraphs})", bold=True)
    print_rows((_op_title(op), f"v{op.version}", f"x{op.nodes}", _op_types(op)) for op in model.ops)
    for entry in model.signatures or [model.main]:
        say("  no signatures" if entry.key is None else f"  signature {entry.key}")
        print_rows(_port_rows(entry), indent=4)
    for error in unsupported(model, Runtime()):
        say(f"  note: {error.message} {error.remedy}")


def _op_title(op: OpUse) -> str:
    if op.flex:
        return f"{op.name} (Flex)"
    return f"{op.name} (custom)" if op.custom else op.name


def _op_types(op: OpUse) -> str:
    """A type alone does not tell which kernel a node needs, so unusual layouts are named too."""
    operands = (operand for node in op.traits for operand in node.operands)
    layouts = {describe_operand(each) for each in operands if each.encoding not in USUAL_ENCODINGS}
    types = " ".join(op.types)
    return f"{types} ({', '.join(sorted(layouts))})" if layouts else types


def _port_rows(entry: EntryPoint) -> Iterator[tuple[str, ...]]:
    for role, ports in (("in", entry.inputs), ("out", entry.outputs)):
        for port in ports:
            yield role, port.name, port.type, str(list(port.declared_shape))


def _inspect_graph(path: Path) -> _InspectedGraph:
    # This brings in the Docker SDK, which is slow to import and of no use for a .tflite file.
    from builder.workflows.tensorflow_tasks import summarise_graph

    model = read_tensorflow_model(path)
    return _InspectedGraph(model, summarise_graph(model, Progress()))


def _graph_json(graph: _InspectedGraph) -> dict[str, Any]:
    return {
        "path": str(graph.model.path),
        "bytes": graph.model.size,
        "format": graph.model.format,
        "signatures": [asdict(signature) for signature in graph.signatures],
    }


def _print_graph(graph: _InspectedGraph) -> None:
    model = graph.model
    say(f"{model.path}  ({format_file_size(model.size)}, {model.format})", bold=True)
    for signature in graph.signatures:
        # The other formats have no signatures of their own, so the key would mean nothing.
        if model.format == "saved_model":
            say(f"  signature {signature.key}")
        inputs = [_graph_port_row("in", port) for port in signature.inputs]
        outputs = [_graph_port_row("out", port) for port in signature.outputs]
        print_rows(inputs + outputs)
        say(
            f"  {signature.nodes:,} nodes, {signature.parameters:,} parameters, "
            f"{signature.variables:,} variables, {signature.control_edges:,} control edges, "
            f"{signature.batch_norms:,} batch norms"
        )
        print_rows((op, f"x{count}") for op, count in signature.ops.items())


def _graph_port_row(role: str, port: GraphPort) -> tuple[str, ...]:
    shape = "?" if port.shape is None else str(list(port.shape))
    return role, port.name, port.type, shape, port.tensor
