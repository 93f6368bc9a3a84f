"""`transform` rewrites a TensorFlow graph, and shows what each step did to it."""

from pathlib import Path

import click

from builder.cli import options
from builder.cli.graph_flags import graph_options, model_from_flags
from builder.cli.output import json_option, print_json, say
from builder.cli.tables import print_steps
from builder.recipe.values import parse_memory
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.workflows.tensorflow_tasks import transform_graph


@click.command("transform")
@click.option("--in_graph", type=options.PATH, required=True, help="A TensorFlow model.")
@click.option("--out_graph", type=options.PATH, required=True, help="The GraphDef to write.")
@graph_options
@click.option("--transforms", required=True, help="Such as 'fold_constants fold_batch_norms'.")
@click.option("--output_as_text", type=bool, is_flag=False, flag_value=True, default=False)
@options.memory_option
@json_option
def command(
    in_graph: Path,
    out_graph: Path,
    inputs: str | None,
    outputs: str | None,
    shapes: str | None,
    transforms: str,
    output_as_text: bool,
    memory: str | None,
    as_json: bool,
) -> None:
    """Apply graph transforms, with the flags of TensorFlow's transform_graph."""
    model = model_from_flags(in_graph, inputs, outputs, shapes, transforms)
    if not model.options.transforms:
        raise InputError("--transforms is empty.", "Name at least one.")
    if out_graph.is_dir() or not out_graph.parent.is_dir():
        raise InputError(f"Cannot write {out_graph}.", "Name a file in a folder that exists.")

    memory_limit = parse_memory(memory or "auto")
    result = transform_graph(model, out_graph, memory_limit, Progress(), as_text=output_as_text)
    if as_json:
        steps = [step.model_dump() for step in result.steps]
        print_json({"path": str(out_graph), "steps": steps, "warnings": result.warnings})
    else:
        say(str(out_graph), bold=True)
        print_steps(result.steps)
