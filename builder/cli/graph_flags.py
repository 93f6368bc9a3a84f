"""A TensorFlow model that is named on the command line, and not in a recipe."""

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
    if not tensorflow_format(path):
        problem = "is not a TensorFlow model" if path.exists() else "does not exist"
        raise InputError(
            f"{path} {problem}.", "Name a .pb, .pbtxt or .keras file, or a SavedModel."
        )
    names = {"inputs": _split(inputs, ","), "outputs": _split(outputs, ",")}
    if shapes and len(_split(shapes, ":")) != len(names["inputs"]):
        raise InputError(
            "--shapes needs one shape for each of --inputs.", "Separate them with `:`."
        )
    given = {
        "path": str(path),
        **names,
        "shapes": dict(zip(names["inputs"], _split(shapes, ":"), strict=False)),
        "transforms": transforms.strip() or None,
    }
    try:
        return read_tensorflow_model(path, ModelEntry.model_validate(given))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        message, _, remedy = str(error["ctx"]["error"]).partition("\n")
        raise InputError(f"--{error['loc'][0]}: {message}", remedy) from invalid


def _split(text: str | None, separator: str) -> list[str]:
    return [item.strip() for item in (text or "").split(separator) if item.strip()]
