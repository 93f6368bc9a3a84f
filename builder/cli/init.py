"""`init` writes a starter recipe."""

from pathlib import Path

import click
from pydantic import TypeAdapter, ValidationError

from builder.cli.output import say
from builder.models.reader import expand_patterns, read_models
from builder.planning.tensorflow_model import read_tensorflow_model, tensorflow_format
from builder.planning.unsupported import unsupported
from builder.recipe.schema import Runtime
from builder.recipe.starter import starter_recipe
from builder.recipe.values import Name
from builder.support.error_handling import cannot_write, is_disk_full
from builder.support.errors import InputError
from builder.support.progress import Progress
from builder.workflows.board_target import target_for_board


@click.command("init")
@click.argument(
    "models", metavar="MODEL...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--name", help="The product's name [from the first model].")
@click.option(
    "--out",
    "-o",
    type=click.Path(path_type=Path),
    default="recipe.yaml",
    help="The file to write, or - to print it [recipe.yaml].",
)
@click.option("--host", metavar="USER@HOST", help="Fit the recipe to this Linux board, over SSH.")
@click.option("--force", is_flag=True, help="Overwrite that file.")
def command(
    models: tuple[Path, ...], name: str | None, out: Path, host: str | None, force: bool
) -> None:
    """Write a starter recipe for these models."""
    if name is not None:
        _require_valid_name(name)
    tensorflow_paths = [_checked_path(path) for path in models if tensorflow_format(path)]
    tflite_paths = list(expand_patterns(path for path in models if not tensorflow_format(path)))
    tflite_models = read_models(tflite_paths)
    problems = [problem for model in tflite_models for problem in unsupported(model, Runtime())]
    for problem in problems:
        Progress().warn(str(problem))

    target = None if host is None else target_for_board(host, Progress())
    text = starter_recipe(tflite_paths + tensorflow_paths, out.parent, name, target)
    if str(out) == "-":
        click.echo(text, nl=False)
        return
    _write(out, text, overwrite=force)
    next_step = "See the warnings." if problems else f"Next: tflite-builder build {out}"
    say(f"Wrote {out}. {next_step}")


def _checked_path(path: Path) -> Path:
    """Name a TensorFlow model as the user did, but a SavedModel by its folder."""
    model = read_tensorflow_model(path)
    is_inside_its_folder = path.is_file() and model.path.samefile(path.parent)
    return path.parent if is_inside_its_folder else path


def _require_valid_name(name: str) -> None:
    try:
        TypeAdapter(Name).validate_python(name)
    except ValidationError as error:
        raise InputError(f"--name: {error.errors()[0]['ctx']['error']}") from error


def _write(out: Path, text: str, *, overwrite: bool) -> None:
    try:
        with out.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise InputError(f"{out} exists.", "Choose another --out, or pass --force.") from error
    except OSError as error:
        if is_disk_full(error) and not overwrite:
            # Part of a recipe would only stand in the way of the next try.
            out.unlink(missing_ok=True)
        raise cannot_write(out, error, "Check --out.") from error
