"""Reads a TensorFlow model that is named on the command line, and not in a recipe."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click
from pydantic import ValidationError

from builder.planning.tensorflow_model import (
    TensorFlowModel,
    read_tensorflow_model,
    tensorflow_format,
)
from builder.recipe.schema import ModelEntry
from builder.support.errors import InputError

T = TypeVar("T")


def graph_options(command: Callable[..., T]) -> Callable[..., T]:
    # Click lists options in the opposite order to that in which they are added.
    for option in (
        click.option("--shapes", metavar="A:B", help="Each input's shape, such as 1,224,224,3."),
        click.option("--outputs", metavar="A,B", help="Output nodes [those that nothing uses]."),
        click.option("--inputs", metavar="A,B", help="Input nodes [every placeholder]."),
    ):
        command = option(command)
    return command


def model_from_flags(
    path: Path, inputs: str | None, outputs: str | None, shapes: str | None, transforms: str = ""
) -> TensorFlowModel:
    """Read the flags as a recipe's entry would be read, so that the two have the same rules."""
    if not tensorflow_format(path):
        problem = "is not a TensorFlow model" if path.exists() else "does not exist"
        raise InputError(
            f"{path} {problem}.", "Name a .pb, .pbtxt or .keras file, or a SavedModel."
        )
    input_names = _split(inputs, ",")
    entry = {
        "path": str(path),
        "inputs": input_names,
        "outputs": _split(outputs, ","),
        "shapes": _shapes_by_input(input_names, shapes),
        "transforms": transforms.strip() or None,
    }
    try:
        return read_tensorflow_model(path, ModelEntry.model_validate(entry))
    except ValidationError as invalid:
        raise _flag_error(invalid) from invalid


def _shapes_by_input(input_names: list[str], shapes: str | None) -> dict[str, str]:
    if not shapes:
        return {}
    each_shape = _split(shapes, ":")
    if len(each_shape) != len(input_names):
        raise InputError(
            "--shapes needs one shape for each of --inputs.", "Separate them with `:`."
        )
    return dict(zip(input_names, each_shape, strict=True))


def _flag_error(invalid: ValidationError) -> InputError:
    """Name the flag in place of the recipe's key. An error's second line is its remedy."""
    error = invalid.errors()[0]
    key = error["loc"][0]
    message, _, remedy = str(error["ctx"]["error"]).partition("\n")
    return InputError(f"--{key}: {message}", remedy)


def _split(text: str | None, separator: str) -> list[str]:
    return [item.strip() for item in (text or "").split(separator) if item.strip()]
